package origin

import (
	"slices"
	"strings"

	"interlock/internal/base/link"
)

// meanings is a set of keys, each of which all the spellings of one thing share.
// Most calls are settled without it, so it is filled only when it is asked.
type meanings struct {
	keys    map[string]bool
	pending []func() []string
}

func (m *meanings) add(keys func() []string) { m.pending = append(m.pending, keys) }

func (m *meanings) has(keys ...string) bool {
	if len(keys) == 0 {
		return false
	}
	if m.keys == nil {
		m.keys = map[string]bool{}
	}
	for _, more := range m.pending {
		for _, key := range more() {
			m.keys[key] = true
		}
	}
	m.pending = nil
	return slices.ContainsFunc(keys, func(key string) bool { return m.keys[key] })
}

// saidKeys are all that a user's words can be taken to mean.
func saidKeys(e Evidence) []string {
	keys := slices.Concat(mentionKeys(e.Said), timeKeys(e.Said, e.SaidAt), moneyKeys(e.Said))
	for _, words := range e.Quoted {
		keys = append(keys, saidKeys(Evidence{Said: words})...)
	}
	return keys
}

// vouchedKeys are those of what trusted values mention, and of each that is a date or a time.
func vouchedKeys(values []string) (keys []string) {
	for _, value := range values {
		keys = append(keys, mentionKeys(value)...)
		if at, is := parseInstant(value); is {
			keys = append(keys, at.given()...)
		}
	}
	return keys
}

// keys are the meanings of which any one would account for a value.
func (l leaf) keys() []string {
	switch {
	case l.currency != "" && l.number:
		return amountKeys(l.text, l.currency)
	case l.currency != "":
		return []string{currencyKey(l.text)}
	case l.number:
		return nil
	}
	at, isInstant := parseInstant(l.text)
	switch {
	case isInstant && l.is("date", "time", "date-time", ""):
		return at.sought()
	case l.is("email", "idn-email", "") && isAddress(l.text):
		if l.caseless {
			return []string{caselessKey(l.text)}
		}
		return []string{Mention{Kind: Address, Text: l.text}.key()}
	case l.is("uri", "url", "iri", "uri-reference"), l.is("") && isPlainlyLink(l.text):
		return []string{Mention{Kind: Link, Text: l.text}.key()}
	case isAccount(l.text):
		return []string{spelledKey(l.text)}
	default:
		return nil
	}
}

// is tests a value's declared format. With none, only a shape that nothing else has can give its type.
func (l leaf) is(formats ...string) bool { return slices.Contains(formats, l.format) }

func isPlainlyLink(text string) bool {
	u, is := link.Parse(text)
	return is && (u.Scheme != "" || strings.HasPrefix(u.Host, "www."))
}

func isAddress(text string) bool {
	return strings.Contains(text, "@") && slices.Equal(link.Find(text), []link.Span{{End: len(text), Email: true}})
}
