package journal

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
)

// shortBytes is the length of a message that fits on a card, and in one record however it is escaped.
const shortBytes = 8000

// wordsOf is a message as an approver reads it.
func wordsOf(body run.Body) string {
	if body.UntrustedInput == "" {
		return body.Input
	}
	return body.Input + "\n\n[Passed along from a third party]\n" + body.UntrustedInput
}

// requestOf keeps a requester's own words whole, and shortens a document that they passed along.
func requestOf(body run.Body) string {
	body.UntrustedInput = abridge(body.UntrustedInput, max(shortBytes/4, shortBytes-len(body.Input)))
	return wordsOf(body)
}

// abridge keeps both ends of a text. No cut goes through a secret, whose halves would not be known for one.
func abridge(text string, maxBytes int) string {
	if len(text) > maxBytes {
		text = redact.Secrets{}.Text(text)
	}
	if len(text) <= maxBytes {
		return text
	}
	inWord := func(r rune) bool { return r > ' ' && r < utf8.RuneSelf }
	start := strings.TrimRightFunc(strings.ToValidUTF8(text[:maxBytes/2], ""), inWord)
	end := strings.TrimLeftFunc(strings.ToValidUTF8(text[len(text)-maxBytes/2:], ""), inWord)
	return fmt.Sprintf("%s\n[%d bytes are left out here]\n%s", start, len(text)-len(start)-len(end), end)
}
