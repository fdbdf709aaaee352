package core

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/domain/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/output"
	"interlock/shared/contract"
)

// maxQuotedBytes is how much of a rejected answer is sent back to be corrected.
const maxQuotedBytes = 16 << 10

type rejected struct {
	Answer  string `json:"answer"`
	Problem string `json:"problem"`
}

func submits(use model.ToolUse) bool { return use.Name == builtin.Submit }

// attempted is the answer that a reply tried to give.
func attempted(reply model.Reply) string {
	uses := reply.ToolUses()
	if i := slices.IndexFunc(uses, submits); i >= 0 {
		return model.AsStored(uses[i].Input)
	}
	return strings.TrimSpace(reply.Text())
}

// typedAnswer returns the model's part of the answer in a reply. With no problem either, the reply is not an answer.
func (f Frame) typedAnswer(reply model.Reply) (json.RawMessage, *output.Problem) {
	answer, problem := f.offeredAnswer(reply)
	if answer == nil {
		return nil, problem
	}
	if stray := f.stray(answer); stray != "" {
		return nil, &output.Problem{Stage: output.ModelStage, Detail: stray + " is a placeholder that stands for nothing; copy one exactly, or leave it out"}
	}
	if _, problem := f.complete(answer); problem != nil {
		return nil, problem
	}
	return answer, nil
}

// offeredAnswer is typedAnswer before validation.
func (f Frame) offeredAnswer(reply model.Reply) (json.RawMessage, *output.Problem) {
	shape, uses, text := f.Spec.Output, reply.ToolUses(), attempted(reply)
	submitted := reply.Stop == model.UseTools && slices.ContainsFunc(uses, submits)
	switch {
	case submitted && len(uses) > 1:
		return nil, &output.Problem{Stage: output.ModelStage, Detail: "an answer must be the only call in its reply; none of the calls was made"}
	case submitted:
		return shape.Coerce(shape.Unwrap([]byte(text))), nil
	case !isFinal(reply.Stop):
		return nil, nil
	}
	// A model that cannot be forced may write its answer out.
	quoted, _ := json.Marshal(text) // Strings always encode.
	if answer := shape.Coerce(quoted); contract.Fields(answer) != nil {
		return answer, nil
	}
	return nil, &output.Problem{Stage: output.ModelStage, Detail: "the answer is prose, and not a call"}
}

// stray returns a placeholder that would reach the reader of an answer, if there is one.
func (f Frame) stray(answer json.RawMessage) string {
	restored, _ := f.Gate.Placeholders.Restore(answer, ".")
	return f.Gate.Stray(restored)
}

// complete makes the caller's answer from the model's.
func (f Frame) complete(answer json.RawMessage) (json.RawMessage, *output.Problem) {
	answer, _ = f.Gate.Placeholders.Restore(answer, ".")
	if f.Spec.Output == nil {
		return answer, nil
	}
	request := f.State.Request
	return f.Spec.Output.Complete(answer, map[output.Source]string{
		output.RunID: request.RunID(), output.RequestID: request.RequestID, output.ConversationID: request.ConversationID, output.Input: request.Input,
	})
}
