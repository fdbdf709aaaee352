package reply

import (
	"encoding/json"
	"strings"

	"interlock/internal/base/link"
	"interlock/internal/base/strict"
	"interlock/internal/domain/run"
)

// defused returns an answer with no link in its prose but those that may be passed on.
// A typed answer's field that is nothing but a link is a value that a program asked for, and is left to that program.
func (r Reader) defused(answer json.RawMessage) json.RawMessage {
	var value any
	if strict.KeepNumbers(answer, &value) != nil {
		return answer
	}
	_, shownAsReply := run.ReplyIn(answer)
	changed := false
	value = strict.Strings(value, func(_, text string) string {
		if _, whole := link.Parse(text); whole && !shownAsReply && !strings.ContainsAny(text, "[]<>") {
			return text
		}
		safe := r.Defuse(text)
		changed = changed || safe != text
		return safe
	})
	if changed {
		answer, _ = json.Marshal(value) // It has been JSON before.
	}
	return answer
}
