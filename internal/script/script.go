// Package script is a stand-in for a model: a few fixed rules that play the
// support agent, so that the harness can be seen working without an account.
package script

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"interlock/shared/agent"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/model"
)

// ID is the model ID of every scripted result, so that none passes for a real model's.
const ID = "scripted"

// Adopt puts agents on the script, which costs nothing.
func Adopt(agents agent.Set) {
	for name, a := range agents {
		a.Spec.Model, a.Provenance.ModelID, a.Spec.Prices = ID, ID, model.Prices{}
		agents[name] = a
	}
}

// Model looks up the customer's payments, refunds the one that was named, and reports the result.
type Model struct{}

// Converse takes the next step of the script.
func (Model) Converse(_ context.Context, request model.Request) (model.Reply, *model.Failure) {
	if request.Model != ID {
		return model.Reply{}, &model.Failure{Kind: model.Final, Error: fault.New(fault.Usage, "model_not_found",
			"this run began on %s, and the script cannot continue it; use --model bedrock", request.Model)}
	}
	messages := request.Messages
	asked := len(messages) - 1
	for messages[asked].Blocks[0].ToolResult != nil {
		asked -= 2
	}
	// Third-party text and the harness's notes are not the customer's words.
	own := slices.IndexFunc(messages[asked].Blocks, func(b model.Block) bool { return !strings.HasPrefix(b.Text, "[Harness:") })
	text := messages[asked].Blocks[max(0, own)].Text

	step := (len(messages) - 1 - asked) / 2
	if step == 0 {
		return call("list_payments", struct{}{}), nil
	}
	var outcome contract.Outcome
	if lines := strings.Split(messages[len(messages)-1].Blocks[0].ToolResult.Text, "\n"); json.Unmarshal([]byte(lines[1]), &outcome) != nil {
		return say("I could not read the tool's result."), nil
	}
	switch {
	case outcome.Error != nil:
		return say("I could not do that: %s.", strings.TrimSuffix(outcome.Error.SafeMessage, ".")), nil
	case step == 1:
		return choose(text, outcome.Output), nil
	default:
		return report(outcome), nil
	}
}

func say(format string, args ...any) model.Reply {
	return model.Reply{Stop: model.EndTurn, Blocks: []model.Block{{Text: fmt.Sprintf(format, args...)}}}
}

func call[In any](tool string, in In) model.Reply {
	input, _ := json.Marshal(in) // Plain structs always encode.
	return model.Reply{Stop: model.UseTools, Blocks: []model.Block{{ToolUse: &model.ToolUse{ID: tool, Name: tool, Input: input}}}}
}
