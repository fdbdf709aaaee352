package redact

import (
	"slices"
	"strings"
)

// Kind is a sort of personal data that can be told by its shape.
type Kind string

const (
	card  Kind = "card"
	email Kind = "email"
	iban  Kind = "iban"
	phone Kind = "phone"
	ssn   Kind = "ssn"
	// declared is the kind of a value that a contract masks.
	declared Kind = "personal"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{card, email, iban, phone, ssn} }

// findPersonal looks for every kind, the surest first, so that a part of an IBAN is never taken for a phone number.
// The name of the text's field counts as the words before it.
func findPersonal(name, text string, kinds []Kind) (spans []span) {
	if len(kinds) == 0 || !strings.ContainsFunc(text, func(r rune) bool { return r == '@' || r >= '0' && r <= '9' || r > '~' }) {
		return nil
	}
	f, label := plain(text), behind(name, len(name), contextReach)+": "
	rest := label + f.text
	for _, find := range []func(string) []span{findPlaceholders, findEmails, findIBANs, findCards, findPhonesAndSSNs} {
		found := find(rest)
		rest = blank(rest, found)
		for _, s := range found {
			if s.start >= len(label) && slices.Contains(kinds, s.kind) {
				spans = append(spans, span{start: s.start - len(label), end: s.end - len(label), kind: s.kind})
			}
		}
	}
	return f.unfold(spans)
}

// findPlaceholders gives spans of no kind, so that a placeholder's digits are not masked again.
func findPlaceholders(text string) (spans []span) {
	for _, match := range placeholders().FindAllStringIndex(text, -1) {
		spans = append(spans, span{start: match[0], end: match[1]})
	}
	return spans
}

// blank hides what has been found from the rules that come after.
func blank(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	blanked := []byte(text)
	for _, s := range spans {
		copy(blanked[s.start:], strings.Repeat(";", s.end-s.start))
	}
	return string(blanked)
}
