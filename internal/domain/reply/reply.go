// Package reply reads what a model wrote: its calls, its answer, or what makes it unusable. It is pure.
package reply

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/base/strict"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/model"
	"interlock/internal/domain/output"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// maxRepairs is how many times in a row the model is asked to replace a flawed reply.
const maxRepairs = 2

// Reader is all that the reading of a run's replies depends on.
type Reader struct {
	State *run.State
	Spec  run.Spec
	Tools contract.Catalog
	Gate  gate.Gate
	// Defuse returns a text with only the links that may be passed on.
	Defuse func(string) string
}

// Read returns a reply as it is to be recorded: with its slips undone, and with its flaw if it is unusable.
func (r Reader) Read(reply model.Reply) *run.Answer {
	reply, thinking := reply.WithoutThinking()
	reply = r.coerced(reply)
	answer := &run.Answer{Reply: reply, Thinking: thinking, CostMicroUSD: r.Spec.Prices.Cost(reply.Tokens), Flaw: flaw(reply)}
	if slices.ContainsFunc(reply.ToolUses(), func(use model.ToolUse) bool { return strict.TooDeep(use.Input) }) {
		answer.Flaw, answer.Blocks = "too_deep", nil
	}
	if answer.Flaw == "" && r.Spec.Output != nil {
		var problem *output.Problem
		answer.Output, problem = r.typedAnswer(reply)
		if problem != nil {
			answer.Flaw, answer.Problem = problem.Stage, problem.Detail
		}
	}
	if markup := r.markupFlaw(answer); markup != "" {
		answer.Flaw, answer.Problem, answer.Output = markup, "", nil
	}
	if answer.MakesCalls() && !slices.ContainsFunc(r.Spec.Tools, func(t model.Tool) bool { return t.Name != builtin.Submit }) {
		answer.Flaw = fault.CodeUnknownTool // An agent with no tools has no loop to correct it in.
	}
	return answer
}

// flaw names what makes a reply unusable but worth asking for again.
func flaw(reply model.Reply) string {
	calls := len(reply.ToolUses())
	switch stop := reply.Stop; {
	case stop == model.MaxTokens, stop == model.MalformedOutput, stop == model.MalformedToolUse:
		return string(stop)
	case stop == model.UseTools && calls == 0, stop.Final() && calls > 0:
		return string(model.MalformedToolUse)
	case stop.Final() && strings.TrimSpace(reply.Text()) == "":
		return "empty_reply"
	default:
		return ""
	}
}

// DefaultOutput is the output of an agent that has no schema.
func DefaultOutput(reply string) json.RawMessage {
	encoded, _ := json.Marshal(map[string]string{"reply": reply}) // Strings always encode.
	return encoded
}

func (r Reader) answered(answer json.RawMessage) *run.Ending {
	final, problem := r.complete(answer)
	if problem != nil {
		return run.End(run.InvalidOutput, fault.Validation, problem.Stage, "the answer does not fit the agent's output schema")
	}
	return &run.Ending{Reason: run.FinalAnswer, Output: final}
}

// Ending returns the ending that the latest reply brings, if any.
func (r Reader) Ending() *run.Ending {
	steps, flawed := r.State.Steps, 0
	for flawed < len(steps) && steps[len(steps)-1-flawed].Flaw != "" {
		flawed++
	}
	if len(steps) == 0 || (flawed > 0 && flawed <= maxRepairs && r.State.Usage.Steps < r.Spec.Bounds.Steps) {
		return nil
	}
	switch last := steps[len(steps)-1]; {
	case last.Problem != "":
		return run.End(run.InvalidOutput, fault.Validation, last.Flaw, "the model gave %d unusable replies in a row; in the last, %s", flawed, r.Gate.Placeholders.Blank(last.Problem))
	case last.Flaw != "":
		return run.End(run.InvalidOutput, fault.Validation, last.Flaw, "the model gave %d unusable replies in a row", flawed)
	case last.Output != nil:
		return r.answered(last.Output)
	case last.Stop == model.UseTools, last.Stop == model.ContextExceeded:
		return nil
	case last.Stop.Final():
		return r.answered(DefaultOutput(last.Text()))
	case last.Stop == model.Guardrail:
		return run.End(run.Refused, fault.Validation, "guardrail_intervened", "a guardrail blocked the request or the reply")
	case last.Stop == model.ContentFiltered:
		return run.End(run.Refused, fault.Validation, "content_filtered", "the model's content filter blocked the reply")
	case last.Stop == model.Refusal:
		return run.End(run.Refused, fault.Validation, "model_refused", "the model refused the request")
	default:
		return run.End(run.Failed, fault.Validation, "unknown_stop_reason", "the model stopped for the unknown reason %.80q", last.Stop)
	}
}

// coerced undoes what loses nothing in a reply's calls. The reply is recorded as it then is,
// so the gate, the ledger, the history and a replay all see one form. An answer has its own schema.
func (r Reader) coerced(reply model.Reply) model.Reply {
	reply.Blocks = slices.Clone(reply.Blocks)
	for i, block := range reply.Blocks {
		if block.ToolUse == nil || submits(*block.ToolUse) {
			continue
		}
		use := *block.ToolUse
		if schema := r.inputSchema(use.Name); schema != nil {
			use.Input = schema.Coerce(use.Input, use.Name)
			reply.Blocks[i].ToolUse = &use
		}
	}
	return reply
}

// inputSchema returns what a tool's input is checked against, or nil if there is no such tool.
func (r Reader) inputSchema(name string) *contract.Schema {
	if !builtin.Is(name) {
		return r.Tools[name].Input
	}
	var schema *contract.Schema
	i := slices.IndexFunc(r.Spec.Tools, func(t model.Tool) bool { return t.Name == name })
	if i < 0 || json.Unmarshal(r.Spec.Tools[i].InputSchema, &schema) != nil {
		return nil
	}
	return schema
}
