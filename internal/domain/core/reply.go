package core

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/strict"
	"interlock/internal/domain/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/output"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// maxRepairs is how many times in a row the model is asked to replace a flawed reply.
const maxRepairs = 2

// Replied is the event for a reply.
func (f Frame) Replied(reply model.Reply) run.Event {
	return f.byModel(f.on(f.State.Attempt.Fallback).replied(reply))
}

func (f Frame) replied(reply model.Reply) run.Event {
	reply, thinking := reply.WithoutThinking()
	if f.State.Attempt.Compacts != (run.Span{}) {
		return f.compacted(reply)
	}
	reply = f.coerced(reply)
	answer := &run.Answer{Reply: reply, Thinking: thinking, CostMicroUSD: f.Spec.Prices.Cost(reply.Tokens), Flaw: flaw(reply)}
	if slices.ContainsFunc(reply.ToolUses(), func(use model.ToolUse) bool { return strict.TooDeep(use.Input) }) {
		answer.Flaw, answer.Blocks = "too_deep", nil
	}
	if answer.Flaw == "" && f.Spec.Output != nil {
		var problem *output.Problem
		if answer.Output, problem = f.typedAnswer(reply); problem != nil {
			answer.Flaw, answer.Problem = problem.Stage, problem.Detail
		}
	}
	if markup := f.markupFlaw(answer); markup != "" {
		answer.Flaw, answer.Problem, answer.Output = markup, "", nil
	}
	if answer.MakesCalls() && !slices.ContainsFunc(f.Spec.Tools, func(t model.Tool) bool { return t.Name != builtin.Submit }) {
		answer.Flaw = "unknown_tool" // An agent with no tools has no loop to correct it in.
	}
	return run.Event{Replied: answer}
}

// flaw names what makes a reply unusable but worth asking for again.
func flaw(reply model.Reply) string {
	calls := len(reply.ToolUses())
	switch stop := reply.Stop; {
	case stop == model.MaxTokens, stop == model.MalformedOutput, stop == model.MalformedToolUse:
		return string(stop)
	case stop == model.UseTools && calls == 0, isFinal(stop) && calls > 0:
		return string(model.MalformedToolUse)
	case isFinal(stop) && strings.TrimSpace(reply.Text()) == "":
		return "empty_reply"
	default:
		return ""
	}
}

func isFinal(stop model.Stop) bool { return stop == model.EndTurn || stop == model.StopSequence }

func defaultOutput(reply string) json.RawMessage {
	encoded, _ := json.Marshal(map[string]string{"reply": reply}) // Strings always encode.
	return encoded
}

func (f Frame) answered(answer json.RawMessage) *run.Ending {
	final, problem := f.complete(answer)
	if problem != nil {
		return end(run.InvalidOutput, fault.Validation, problem.Stage, "the answer does not fit the agent's output schema")
	}
	return &run.Ending{Reason: run.FinalAnswer, Output: final}
}

// replyEnding returns the ending that the latest reply brings, if any.
func (f Frame) replyEnding() *run.Ending {
	steps, flawed := f.State.Steps, 0
	for flawed < len(steps) && steps[len(steps)-1-flawed].Flaw != "" {
		flawed++
	}
	if len(steps) == 0 || (flawed > 0 && flawed <= maxRepairs && f.State.Usage.Steps < f.Spec.Bounds.Steps) {
		return nil
	}
	switch last := steps[len(steps)-1]; {
	case last.Problem != "":
		return end(run.InvalidOutput, fault.Validation, last.Flaw, "the model gave %d unusable replies in a row; in the last, %s", flawed, f.Gate.Placeholders.Blank(last.Problem))
	case last.Flaw != "":
		return end(run.InvalidOutput, fault.Validation, last.Flaw, "the model gave %d unusable replies in a row", flawed)
	case last.Output != nil:
		return f.answered(last.Output)
	case last.Stop == model.UseTools, last.Stop == model.ContextExceeded:
		return nil
	case isFinal(last.Stop):
		return f.answered(defaultOutput(last.Text()))
	case last.Stop == model.Guardrail:
		return end(run.Refused, fault.Validation, "guardrail_intervened", "a guardrail blocked the request or the reply")
	case last.Stop == model.ContentFiltered:
		return end(run.Refused, fault.Validation, "content_filtered", "the model's content filter blocked the reply")
	case last.Stop == model.Refusal:
		return end(run.Refused, fault.Validation, "model_refused", "the model refused the request")
	default:
		return end(run.Failed, fault.Validation, "unknown_stop_reason", "the model stopped for the unknown reason %.80q", last.Stop)
	}
}
