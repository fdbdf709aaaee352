package reply

import (
	"encoding/json"
	"slices"

	"interlock/internal/base/strict"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// The flaws of a reply that holds a model's own markup.
const (
	onlyReasoning   = "only_reasoning"
	reasoningInCall = "reasoning_in_call"
	callAsText      = "tool_call_as_text"
)

// Remedy is what the model is told to do about a flaw.
func Remedy(flaw string) string {
	switch flaw {
	case onlyReasoning:
		return "Give your answer outside any reasoning tags. To mention such a tag, put it in backticks."
	case reasoningInCall:
		return "Make the call again, with no reasoning in its arguments."
	case callAsText:
		return "A call that is written out as text does nothing. Make it through the tool interface, or else answer in plain words."
	case fault.CodeUnknownPlaceholder:
		return "It had a placeholder that stands for nothing. Copy one exactly as you were shown it, or leave it out."
	default:
		return "Reply again, briefly."
	}
}

// markupFlaw names the markup that would reach a reader if an answer stood.
func (r Reader) markupFlaw(answer *run.Answer) string {
	text, uses := answer.Text(), answer.ToolUses()
	switch {
	case answer.Stop == model.UseTools && slices.ContainsFunc(uses, r.thinksAloud):
		return reasoningInCall
	case !answer.Stop.Final() || len(uses) > 0:
		return ""
	case text == "" && answer.Thinking != "":
		return onlyReasoning
	case answer.Output != nil && model.IsCallObject(text, r.Spec.Tools), answer.Output == nil && model.WritesCall(text, r.Spec.Tools):
		return callAsText
	case r.Spec.Output == nil && r.stray(DefaultOutput(text)) != "":
		return fault.CodeUnknownPlaceholder
	default:
		return ""
	}
}

// thinksAloud reports whether a call's arguments hold reasoning in tags, which an email or a typed answer would carry to its reader.
// Where the model was itself sent such tags, it is taken to quote them.
func (r Reader) thinksAloud(use model.ToolUse) bool {
	if !holdsThinking(use.Input) {
		return false
	}
	for call := range r.State.AllCalls() {
		if call.Shown != nil && mentionsThinking(call.Shown.Output) {
			return false
		}
	}
	return !model.MentionsThinking(r.State.Opening.Input + r.State.Opening.UntrustedInput)
}

func holdsThinking(value json.RawMessage) bool {
	return anyString(value, func(text string) bool {
		_, thinking := model.SplitThinking(text)
		return thinking != ""
	})
}

func mentionsThinking(value json.RawMessage) bool { return anyString(value, model.MentionsThinking) }

func anyString(raw json.RawMessage, test func(string) bool) bool {
	var value any
	_ = strict.KeepNumbers(raw, &value) // What is not JSON has no strings.
	return slices.ContainsFunc(strict.Texts(value), test)
}
