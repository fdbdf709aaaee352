package reply

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/output"
	"interlock/shared/contract"
)

func submits(use model.ToolUse) bool { return use.Name == builtin.Submit }

// Attempted is the answer that a reply tried to give.
func Attempted(reply model.Reply) string {
	uses := reply.ToolUses()
	if i := slices.IndexFunc(uses, submits); i >= 0 {
		return model.AsStored(uses[i].Input)
	}
	return strings.TrimSpace(reply.Text())
}

// typedAnswer returns the model's part of the answer in a reply. With no problem either, the reply is not an answer.
func (r Reader) typedAnswer(reply model.Reply) (json.RawMessage, *output.Problem) {
	answer, problem := r.offeredAnswer(reply)
	if answer == nil {
		return nil, problem
	}
	if stray := r.stray(answer); stray != "" {
		return nil, &output.Problem{Stage: output.ModelStage, Detail: stray + " is a placeholder that stands for nothing; copy one exactly, or leave it out"}
	}
	if _, problem := r.complete(answer); problem != nil {
		return nil, problem
	}
	return answer, nil
}

// offeredAnswer is typedAnswer before validation.
func (r Reader) offeredAnswer(reply model.Reply) (json.RawMessage, *output.Problem) {
	shape, uses, text := r.Spec.Output, reply.ToolUses(), Attempted(reply)
	submitted := reply.Stop == model.UseTools && slices.ContainsFunc(uses, submits)
	switch {
	case submitted && len(uses) > 1:
		return nil, &output.Problem{Stage: output.ModelStage, Detail: "an answer must be the only call in its reply; none of the calls was made"}
	case submitted:
		return shape.Coerce(shape.Unwrap([]byte(text))), nil
	case !reply.Stop.Final():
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
func (r Reader) stray(answer json.RawMessage) string {
	restored, _ := r.Gate.Placeholders.Restore(answer, ".")
	return r.Gate.Stray(restored)
}

// complete makes the caller's answer from the model's.
func (r Reader) complete(answer json.RawMessage) (json.RawMessage, *output.Problem) {
	answer, _ = r.Gate.Placeholders.Restore(answer, ".")
	answer = r.defused(answer)
	if r.Spec.Output == nil {
		return answer, nil
	}
	request := r.State.Request
	return r.Spec.Output.Complete(answer, map[output.Source]string{
		output.RunID: request.RunID(), output.RequestID: request.RequestID, output.ConversationID: request.ConversationID, output.Input: request.Input,
	})
}
