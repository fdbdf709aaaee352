package model

import (
	"interlock/internal/base/pattern"
	"interlock/shared/fault"
)

// Each vendor and server has its own words for an overflow, and few have a code.
var overflowWords = pattern.Lazy(`(?i)` +
	`context[ _](window|length|limit|size)|exceeds? (the )?(available |maximum )?context|max(imum|_)? ?(model|sequence|input|prompt)[ _]len|` +
	`\b(input|prompt|message|request|conversation|payload|body)s?\b[^.]{0,60}too (long|large|big)|too many (total |input |prompt )*(tokens|text bytes)|` +
	`\b(input|prompt)s?[ _](token|length|size)[^.]{0,60}(exceed|longer than|greater than)|reduce the length of|` +
	`(prompt|inputText): expected maxLength|\+ .max_new_tokens. must be|max_tokens must be at least 1, got -`)

// SaysOverflow reports whether the words of an error, which is not throttling, mean that the prompt was too long.
func SaysOverflow(message string) bool { return overflowWords().MatchString(message) }

// Overflow is the failure of a prompt that was too long.
func Overflow() *Failure {
	return &Failure{Kind: Final, Error: fault.New(fault.Validation, fault.CodeContextOverflow, "the prompt is too long for the model")}
}
