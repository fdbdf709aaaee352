package core

import (
	"encoding/json"
	"strings"

	"interlock/shared/fault"
	"interlock/shared/model"
	"interlock/shared/run"
)

// maxRepairs is how many times in a row the model is asked to replace a flawed reply.
const maxRepairs = 2

// Replied is the event for a reply.
func Replied(reply model.Reply, prices model.Prices) run.Event {
	return run.Event{Replied: &run.Answer{Reply: reply, CostMicroUSD: prices.Cost(reply.Tokens), Flaw: flaw(reply)}}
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

func answered(reply string) *run.Ending {
	output, _ := json.Marshal(map[string]string{"reply": reply}) // Strings always encode.
	return &run.Ending{Reason: run.FinalAnswer, Output: output}
}

// replyEnding returns the ending that the latest reply brings, if any.
func replyEnding(steps []run.Step) *run.Ending {
	flawed := 0
	for flawed < len(steps) && steps[len(steps)-1-flawed].Flaw != "" {
		flawed++
	}
	if len(steps) == 0 || (flawed > 0 && flawed <= maxRepairs) {
		return nil
	}
	switch last := steps[len(steps)-1]; {
	case last.Flaw != "":
		return end(run.InvalidOutput, fault.Validation, last.Flaw, "the model gave %d unusable replies in a row", flawed)
	case last.Stop == model.UseTools:
		return nil
	case isFinal(last.Stop):
		return answered(last.Text())
	case last.Stop == model.Guardrail:
		return end(run.Refused, fault.Validation, "guardrail_intervened", "a guardrail blocked the request or the reply")
	case last.Stop == model.ContentFiltered:
		return end(run.Refused, fault.Validation, "content_filtered", "the model's content filter blocked the reply")
	case last.Stop == model.Refusal:
		return end(run.Refused, fault.Validation, "model_refused", "the model refused the request")
	case last.Stop == model.ContextExceeded:
		return end(run.Failed, fault.Validation, "context_window_exceeded", "the prompt is too long for the model")
	default:
		return end(run.Failed, fault.Validation, "unknown_stop_reason", "the model stopped for the unknown reason %.80q", last.Stop)
	}
}
