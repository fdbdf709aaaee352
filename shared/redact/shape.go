package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shape is how one sort of value is recognized.
type shape struct {
	// hints spare most texts the pattern: one of them is in any match, in lower case.
	hints []string
	// pattern is compiled when it is first needed, to keep a cold start short. If it has a group, that is the value.
	pattern func() *regexp.Regexp
	// confirm is optional.
	confirm func(value string) bool
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func (s shape) find(text, lower string) (spans []span) {
	if len(s.hints) > 0 && !slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return nil
	}
	for _, match := range s.pattern().FindAllStringSubmatchIndex(text, -1) {
		start, end := match[len(match)-2], match[len(match)-1]
		if s.confirm == nil || s.confirm(text[start:end]) {
			spans = append(spans, span{start: start, end: end})
		}
	}
	return spans
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}
