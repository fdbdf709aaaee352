package core

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/model"
	"interlock/shared/run"
)

// prompt only ever grows within a run, which signed reasoning and the cache both need.
func (f Frame) prompt() model.Request {
	messages := slices.Concat(f.History.Messages, transcript(f.State))
	if f.History.Cut {
		messages[0].Blocks = slices.Concat([]model.Block{note("Earlier turns of this conversation were left out.")}, messages[0].Blocks)
	}
	return model.Request{
		Model: f.Spec.Model, System: f.Spec.System, Tools: f.Spec.Tools, Messages: wellFormed(messages),
		MaxTokens: f.Spec.Bounds.ReplyTokens, Cache: f.Spec.Cache,
	}
}

// note is the harness speaking. It never quotes a model, a tool or a third party.
func note(format string, args ...any) model.Block {
	return model.Block{Text: "[Harness: " + fmt.Sprintf(format, args...) + "]"}
}

func message(role model.Role, blocks ...model.Block) model.Message {
	return model.Message{Role: role, Blocks: blocks}
}

// transcript is the run's own messages. Unless it has a final answer, the last is the user's.
func transcript(s *run.State) []model.Message {
	opening := message(model.User, model.Block{Text: s.Request.Input})
	if s.Request.UntrustedInput != "" {
		opening.Blocks = append(opening.Blocks, model.Block{Text: model.Untrusted("third_party", s.Request.UntrustedInput)})
	}
	messages := []model.Message{opening}
	for _, step := range s.Steps {
		switch {
		case step.Flaw != "":
			messages = append(messages,
				message(model.Assistant, note("This reply was discarded.")),
				message(model.User, note("Your last reply could not be used (%s), and no tool was called. Reply again, briefly.", step.Flaw)))
		case len(step.Calls) > 0:
			messages = append(messages, said(step), results(step))
		case isFinal(step.Stop):
			messages = append(messages, said(step))
		}
	}
	return messages
}

func said(step run.Step) model.Message {
	return message(model.Assistant, slices.DeleteFunc(slices.Clone(step.Blocks), func(b model.Block) bool {
		return b.Reasoning == nil && b.ToolUse == nil && strings.TrimSpace(b.Text) == ""
	})...)
}

// result is what the model is told of a call.
type result struct {
	contract.Outcome
	Edited *edit `json:"edited,omitempty"`
}

type edit struct {
	Note      string          `json:"note"`
	Arguments json.RawMessage `json:"arguments"`
	Reason    string          `json:"reason,omitempty"`
}

// results answers every call of a step in one message that holds nothing else.
func results(step run.Step) model.Message {
	answers := message(model.User)
	for _, call := range step.Calls {
		// Only later runs of the conversation see a call that is still open.
		outcome := contract.Outcome{Status: "PENDING", Error: &contract.Error{
			Category: fault.Conflict, Code: "awaiting_approval", RetryClass: contract.NeedsHuman,
			SafeMessage: "this has not happened yet; the request is waiting for a person's approval", Hint: "Do not ask for it again.",
		}}
		if call.Outcome != nil {
			outcome = *call.Outcome
		}
		told := result{Outcome: outcome}
		if n := len(call.Edits); n > 0 {
			told.Edited = &edit{Arguments: call.Proposed(), Reason: call.Edits[n-1].Reason,
				Note: "An approver replaced your arguments with these. This result is theirs; the call that you made did not run."}
		}
		answers.Blocks = append(answers.Blocks, model.Block{ToolResult: &model.ToolResult{
			ID: call.ID, Text: model.Untrusted("tool", told), Failed: outcome.Status == contract.Rejected,
		}})
	}
	return answers
}
