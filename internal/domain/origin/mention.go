package origin

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"interlock/internal/base/link"
	"interlock/internal/base/pattern"
	"interlock/internal/base/strict"
)

// Kind is a sort of thing that a text can send its reader to.
type Kind string

// The kinds. An account is any long number, such as that of a card, a phone or a passport.
const (
	Link    Kind = "link"
	Address Kind = "address"
	Account Kind = "account"
)

// Mention is one of them, as it is written.
type Mention struct {
	Kind Kind
	Text string
}

var (
	// accountShape is an IBAN in fours, digits in groups, or one word.
	accountShape = pattern.Lazy(`\b[A-Z]{2}\d\d(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?\b|\b\d+(?:(?:[ -]|\) ?| \()\d{2,})+\b|\b\d+(?:\.\d{2,}){2,}\b|[A-Za-z0-9]{8,}`)
	// calendar has as many digits as an account, and is none.
	calendar = pattern.Lazy(`\b(?:(?:19|20)\d\d[-.][01]\d[-.][0-3]\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?|[0-3]\d[-.][0-3]\d[-.](?:19|20)\d\d|(?:19|20)\d\d-(?:19|20)\d\d)(?:$|[^\d-])`)
)

// Mentions returns those in texts that a model wrote.
func Mentions(texts ...string) (found []Mention) {
	for _, text := range texts {
		spans, marked := link.Uncover(text)
		for _, target := range marked {
			found = append(found, Mention{Kind: Link, Text: target})
		}
		found = append(found, mentionsAt(text, spans)...)
	}
	return found
}

// MentionsIn returns those in the strings of an argument.
func MentionsIn(argument json.RawMessage) []Mention {
	return Mentions(strict.Texts(decode(argument))...)
}

func mentionsAt(text string, spans []link.Span) (found []Mention) {
	done := 0
	for _, s := range spans {
		m := Mention{Kind: Link, Text: text[s.Start:s.End]}
		if s.Email {
			m.Kind = Address
		}
		found = append(append(found, accounts(text[done:s.Start])...), m)
		done = s.End
	}
	return append(found, accounts(text[done:])...)
}

func accounts(text string) (found []Mention) {
	if !strings.ContainsFunc(text, unicode.IsNumber) {
		return nil
	}
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
	for _, candidate := range accountShape().FindAllString(calendar().ReplaceAllString(visible, ";"), -1) {
		if isAccount(candidate) {
			found = append(found, Mention{Kind: Account, Text: candidate})
		}
	}
	return found
}

// isAccount takes a word as long as a wallet's address for one, with however few digits.
func isAccount(text string) bool {
	plain := alphanumeric(text)
	digits := len(plain) - len(strings.Join(strings.FieldsFunc(plain, unicode.IsDigit), ""))
	return (digits >= 6 && len(plain) >= 8) || (digits >= 2 && len(plain) >= 26)
}

func alphanumeric(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}

// Host is a link's, or an address's domain. It is empty for anything else.
func (m Mention) Host() string {
	if m.Kind == Address {
		return strings.ToLower(m.Text[strings.LastIndexByte(m.Text, '@')+1:])
	}
	if u, web := link.Parse(m.Text); web && m.Kind == Link {
		return u.Host
	}
	return ""
}

// key is the meaning that must have been given. Only an address's domain has no case.
func (m Mention) key() string {
	scheme, rest, _ := strings.Cut(m.Text, ":")
	u, web := link.Parse(m.Text)
	switch {
	case m.Kind == Address:
		return "address " + m.Text[:strings.LastIndexByte(m.Text, '@')+1] + m.Host()
	case m.Kind == Account:
		return "account " + alphanumeric(m.Text)
	case scheme == "mailto" && isAddress(rest):
		return Mention{Kind: Address, Text: rest}.key()
	case scheme == "tel":
		return Mention{Kind: Account, Text: rest}.key()
	case web && u.Scheme == "http":
		return "open link " + u.Location
	case web:
		return "link " + u.Location
	default:
		return "other link " + m.Text
	}
}

func caselessKey(address string) string { return "caseless " + strings.ToLower(address) }

func spelledKey(account string) string { return "spelled " + account }

// mentionKeys are the meanings that a trusted text gives. A link that it gives as https does not stand for one that is http.
func mentionKeys(text string) (keys []string) {
	for _, m := range mentionsAt(text, link.Find(text)) {
		keys = append(keys, m.key())
		switch u, web := link.Parse(m.Text); {
		case m.Kind == Address:
			keys = append(keys, caselessKey(m.Text))
		case m.Kind == Account:
			keys = append(keys, spelledKey(m.Text))
		case web && u.Scheme != "https":
			keys = append(keys, "link "+u.Location, "open link "+u.Location)
		}
	}
	return slices.Compact(keys)
}
