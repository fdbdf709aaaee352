package redact

import (
	"interlock/internal/base/pattern"
)

const (
	openingBracket = `(?:\[|<|\{\{?) ?`
	startOfKind    = `(?:e(?:-?(?:m(?:ai?)?)?)?|p(?:h(?:on?)?|e(?:r(?:s(?:o(?:na?)?)?)?)?)?|c(?:ar?)?|i(?:ba?)?|ss?)`
	startOfEscape  = `(?:&#?\w{0,16}|%[0-7]?|\\+(?:u[0-9a-f]{0,3})?)`
	// maxMentionBytes holds a mention in which every character is escaped.
	maxMentionBytes = 256
)

// unfinishedShape is any start of mentionShape that reaches the end of a text.
var unfinishedShape = pattern.Lazy(`(?:(?:` + openingBracket + `)?(?:\b` + startOfKind +
	`|(?:e-?mail|phone|card|iban|ssn|personal)[-_:\s]{0,3}(?:[a-z]{0,11}[0-9][0-9a-z]*(?:…|\.{1,3})? ?\}?|[a-z]{0,11}))|` +
	openingBracket + `|\b[0-9a-f]+)?` + startOfEscape + `?$`)

// Settled returns a text that is still being written, less an end that more could make into a placeholder.
func Settled(text string) string {
	from := max(0, len(text)-maxMentionBytes)
	tail := fold(text[from:], readEscaped)
	match := unfinishedShape().FindStringIndex(tail.text)
	start, _ := tail.original(match[0], match[1])
	return text[:from+start]
}
