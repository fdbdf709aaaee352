package core

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/shared/builtin"
	"interlock/shared/model"
	"interlock/shared/output"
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
func (f Frame) typedAnswer(reply model.Reply) (answer json.RawMessage, problem *output.Problem) {
	uses, text := reply.ToolUses(), attempted(reply)
	switch submitted := slices.ContainsFunc(uses, submits); {
	case submitted && reply.Stop == model.UseTools && len(uses) > 1:
		problem = &output.Problem{Stage: output.ModelStage, Detail: "an answer must be the only call in its reply; none of the calls was made"}
	case submitted && reply.Stop == model.UseTools:
		answer, problem = f.Spec.Output.Unwrap([]byte(text))
	case !isFinal(reply.Stop):
		return nil, nil
	case json.Valid([]byte(text)): // A model that cannot be forced may write its answer out.
		answer = []byte(model.AsStored([]byte(text)))
	default:
		problem = &output.Problem{Stage: output.ModelStage, Detail: "the answer is prose, and not a call"}
	}
	if problem == nil {
		_, problem = f.complete(answer)
	}
	if problem != nil {
		return nil, problem
	}
	return answer, nil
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
