package gate

import (
	"encoding/json"
	"strconv"
	"strings"

	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Stray returns a placeholder that is left in what a model wrote, once those that may be are restored. It is empty if there is none.
// A word of the same shape that the user or a tool wrote is no placeholder.
func (g Gate) Stray(restored json.RawMessage) string {
	for _, word := range g.Placeholders.LeftInJSON(restored) {
		if word != redact.Removed && (g.known(word) || !g.quotes(word)) {
			return word
		}
	}
	return ""
}

func (g Gate) known(placeholder string) bool { return len(g.Placeholders.MentionedIn(placeholder)) > 0 }

func (g Gate) quotes(word string) bool {
	word = strings.Trim(word, "[]")
	for call := range g.State.AllCalls() {
		if call.Ruling != nil && call.Outcome != nil && strings.Contains(string(call.Outcome.Output), word) {
			return true
		}
	}
	request := g.State.Request
	return request.Delegation == nil && strings.Contains(request.Input+" "+request.UntrustedInput, word)
}

// Unfit returns the rejection of restored arguments that would carry a placeholder to a person or a downstream system, or nil.
func (g Gate) Unfit(arguments json.RawMessage) *contract.Outcome {
	switch stray := g.Stray(arguments); {
	case stray != "" && g.known(stray):
		return invalid("misplaced_placeholder", "this tool may not be given the personal data of "+stray+" in that field", "Make the call again without it.")
	case stray != "":
		return invalid(fault.CodeUnknownPlaceholder, stray+" stands for nothing", "Copy a placeholder exactly, or ask for the value again.")
	case givesRemoved(arguments):
		return invalid("misplaced_placeholder", redact.Removed+" stands for a credential that was removed, and is no value", "Do without it.")
	default:
		return nil
	}
}

// givesRemoved reports whether the mark of a secret is a whole value. Among other words it only says that one was there.
func givesRemoved(arguments json.RawMessage) bool {
	text := string(arguments)
	quoted := strconv.Quote(redact.Removed)
	return strings.Count(text, quoted) > strings.Count(text, `\`+quoted)
}

// byModel reports whether a call's arguments are a model's own, and not a person's or an earlier call's.
func (g Gate) byModel(call *run.Call) bool {
	return len(call.Edits) == 0 && call.Repeats == nil && !g.State.Request.Compensates()
}
