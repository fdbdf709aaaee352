package link

import (
	"strings"

	"interlock/internal/base/pattern"
)

const (
	attribute = `(?i:\b(?:href|src|srcset|poster|action|formaction|background|data))`
	// maxTargetBytes keeps the work linear. A longer target is never allowed.
	maxTargetBytes = 4 << 10
	spaces         = " \t\r\n\f"
)

var (
	// namesTarget is what stands before the target of a link or an image, in Markdown or in HTML.
	namesTarget = pattern.Lazy(`\][(:]|` + attribute + `\s*=`)
	opensTag    = pattern.Lazy(`<[a-zA-Z]`)
)

// target is known by where it stands and not by its shape, since there it can be spelled in escapes.
type target struct {
	link string
	// mark is the place of the character that makes it a target.
	mark int
}

func targets(text string) (found []target) {
	if !strings.ContainsAny(text, "]=") {
		return nil
	}
	tag := opensTag().FindStringIndex(text)
	marks := namesTarget().FindAllStringIndex(text, -1)
	for i, at := range marks {
		t, rest := target{mark: at[1] - 1}, text[at[1]:]
		if i+1 < len(marks) && text[at[0]] == ']' && text[marks[i+1][0]] == ']' {
			rest = text[at[1]:marks[i+1][1]] // A target that runs into the next is spoiled by then.
		}
		switch {
		case text[t.mark] != '=':
			t.link = destination(strings.TrimLeft(rest, spaces+">")) // A quotation can go on over a line's end.
		case tag != nil && tag[0] < t.mark:
			t.link = attributeValue(strings.TrimLeft(rest, spaces))
		}
		if strings.ContainsAny(strings.TrimRight(t.link, ".:?"), `/\:&?%.`) { // Not such as handlers[i](event).
			found = append(found, t)
		}
	}
	return found
}

func destination(text string) string {
	if inner, bracketed := strings.CutPrefix(text, "<"); bracketed {
		return upTo(inner, ">")
	}
	text, depth := upTo(text, spaces), 0
	for i := range len(text) {
		switch {
		case text[i] == '(', text[i] == '\\':
			depth++ // What is escaped may be a bracket, so the target is taken to go on.
		case text[i] == ')' && depth == 0:
			return text[:i]
		case text[i] == ')':
			depth--
		}
	}
	return text
}

func attributeValue(text string) string {
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		return upTo(text[1:], text[:1])
	}
	return upTo(text, spaces+">")
}

func upTo(text, ends string) string {
	if end := strings.IndexAny(text[:min(len(text), maxTargetBytes)], ends); end >= 0 {
		return text[:end]
	}
	if len(text) > maxTargetBytes {
		return text[:maxTargetBytes] + ` \` // No link has these.
	}
	return text
}
