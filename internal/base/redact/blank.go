package redact

import (
	"encoding/json"
	"strings"
)

// withheld stands where a placeholder was, for a reader to whom it would mean nothing.
const withheld = "[personal data]"

// Blank returns text with no placeholder in it, and none of their values.
func (t Table) Blank(text string) string {
	var out strings.Builder
	done := 0
	for _, m := range t.index().mentions(text) {
		out.WriteString(text[done:m.start])
		out.WriteString(withheld)
		done = m.end
	}
	return out.String() + text[done:]
}

// Readable returns a value with its placeholders restored, and any that stands for nothing blanked.
func (t Table) Readable(raw json.RawMessage) json.RawMessage {
	restored, unknown := t.Restore(raw, ".")
	if unknown == "" {
		return restored
	}
	return rewriteJSON(restored, func(value any) any { return mapText(value, t.Blank) })
}
