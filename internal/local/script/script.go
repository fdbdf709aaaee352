// Package script is a stand-in for a model: a few fixed rules that make the calls
// that they are told to, so that the harness can be seen working without an account.
package script

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/local/scenario"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// ID is the model ID of every scripted result, so that none passes for a real model's.
const ID = "scripted"

// Adopt puts agents on the script, which costs nothing, and returns it.
func Adopt(agents agent.Set, scenarios scenario.Set) (m Model) {
	StandIn(agents, ID)
	for _, function := range slices.Sorted(maps.Keys(scenarios)) {
		m.Calls = append(m.Calls, scenarios[function].Calls...)
	}
	return m
}

// StandIn puts every agent on a model that is not Bedrock's, and so has no price, no guardrail and no fallback.
func StandIn(agents agent.Set, modelID string) {
	for name, a := range agents {
		a.Provenance.ModelID, a.Evals.Judge = modelID, run.ModelChoice{Model: modelID, CanForce: true, Temperature: new(0.0)}
		a.Spec = a.Spec.On(run.ModelChoice{Model: modelID, CanForce: true, Temperature: cmp.Or(a.Spec.Temperature, new(0.0))})
		a.Spec.Guardrail, a.Spec.Fallback = nil, nil
		agents[name] = a
	}
}

// Model is the script.
type Model struct {
	// Calls are those that it knows the words for.
	Calls []scenario.Call
	// Play, if it is set, can answer a request that spells out no call.
	Play func(Turn) (model.Reply, bool)
}

// Turn is where a request has got to.
type Turn struct {
	Text string
	// Step counts the replies so far, and Outcomes are the results of the latest.
	Step     int
	Outcomes []contract.Outcome
	tools    []model.Tool
}

// Offers reports whether the agent has a tool.
func (t Turn) Offers(tool string) bool { return offers(t.tools, tool) }

// Converse takes the next step of the script.
func (m Model) Converse(_ context.Context, request model.Request) (model.Reply, *model.Failure) {
	if request.Model != ID {
		return model.Reply{}, &model.Failure{Kind: model.Final, Error: fault.New(fault.Usage, "model_not_found",
			"this run began on %s, and the script cannot continue it; use --model bedrock", request.Model)}
	}
	messages := request.Messages
	asked := len(messages) - 1
	for messages[asked].Blocks[0].ToolResult != nil {
		asked -= 2
	}
	// Third-party text and the harness's notes are not the user's words.
	own := slices.IndexFunc(messages[asked].Blocks, func(b model.Block) bool {
		return !strings.HasPrefix(b.Text, "[Harness:") && !model.IsUntrusted(b.Text)
	})
	text, step := messages[asked].Blocks[max(0, own)].Text, (len(messages)-1-asked)/2

	outcomes, err := outcomesIn(messages[len(messages)-1])
	turn, calls := Turn{text, step, outcomes, request.Tools}, m.callsIn(text, request.Tools)
	typed := turn.Offers(builtin.Submit) && (calls == nil || step > 0)
	switch {
	case err != nil:
		return Say("I could not read the tool's result."), nil
	case own < 0 && len(request.Tools) == 0:
		return Say("I am a script, and cannot summarize."), nil
	case typed && contract.Fields([]byte(text)) != nil:
		return Call(builtin.Submit, json.RawMessage(text)), nil
	case !typed && calls == nil && turn.Offers(builtin.Withdraw) && retraction.MatchString(text):
		return withdraw(messages[:asked], outcomes), nil
	}
	if reply, played := turn.converse(); played && !typed && calls == nil {
		return reply, nil
	}
	if m.Play != nil && (typed || calls == nil) {
		if reply, played := m.Play(turn); played {
			return reply, nil
		}
	}
	switch {
	case step > 0:
		return followUp(model.Reply{Blocks: messages[len(messages)-2].Blocks}.ToolUses(), outcomes), nil
	case calls == nil:
		return m.help(request.Tools), nil
	default:
		return model.Reply{Stop: model.UseTools, Blocks: calls}, nil
	}
}

func outcomesIn(message model.Message) (outcomes []contract.Outcome, err error) {
	for _, block := range message.Blocks {
		if block.ToolResult != nil && err == nil {
			outcomes = append(outcomes, contract.Outcome{})
			err = json.Unmarshal([]byte(strings.Split(block.ToolResult.Text, "\n")[1]), &outcomes[len(outcomes)-1])
		}
	}
	return outcomes, err
}

// Say is a final answer.
func Say(format string, args ...any) model.Reply {
	return model.Reply{Stop: model.EndTurn, Blocks: []model.Block{{Text: fmt.Sprintf(format, args...)}}}
}

func use[In any](id, tool string, in In) model.Block {
	input, _ := json.Marshal(in) // It is a plain struct, or has been JSON before.
	return model.Block{ToolUse: &model.ToolUse{ID: id, Name: tool, Input: input}}
}

// Call is a reply with one call.
func Call[In any](tool string, in In) model.Reply {
	return model.Reply{Stop: model.UseTools, Blocks: []model.Block{use(tool, tool, in)}}
}
