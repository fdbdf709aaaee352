package redact

import (
	"regexp"
	"slices"
	"strings"
)

// shape is how one sort of credential is recognized by what surrounds it in a line.
type shape struct {
	// hints spare most lines the pattern: one of them is in any match, in lower case.
	hints []string
	// pattern has one group, which is the value.
	pattern func() *regexp.Regexp
	confirm func(value string) bool
}

func (s shape) hinted(lower string) bool {
	return slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) })
}

func (s shape) find(text, lower string) (spans []span) {
	if !s.hinted(lower) {
		return nil
	}
	offset := 0
	for line := range strings.Lines(lower) {
		if s.hinted(line) {
			for _, match := range s.pattern().FindAllStringSubmatchIndex(text[offset:offset+len(line)], -1) {
				start, end := offset+match[2], offset+match[3]
				if value := text[start:end]; !isStandIn(value) && s.confirm(value) {
					spans = append(spans, span{start: start, end: end})
				}
			}
		}
		offset += len(line)
	}
	return spans
}
