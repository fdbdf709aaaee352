package redact

import (
	"iter"
	"strings"

	"interlock/internal/base/pattern"
)

// maxGap is the most bytes between two groups of one value, as in " - " or a wrapped line.
const maxGap = 6

// These are numbers that are whole in themselves, and so no part of a longer one.
var (
	date    = pattern.Lazy(`^(?:(?:19|20)\d\d[-./](?:0?[1-9]|1[0-2])[-./][0-3]?\d(?:-.*)?|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d|[0-3]?\d/[0-3]?\d/\d\d|(?:0?[1-9]|1[0-2])/(?:20)?[2-4]\d)$`)
	address = pattern.Lazy(`^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.|$)){4}(?:/\d\d?)?$|^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}\d{1,3}/\d\d?$`)
)

// group is where some digits stand together.
type group struct{ start, end int }

func (g group) len() int { return g.end - g.start }

// number is groups of digits with only separators between them. It may hold several values, or none.
type number struct {
	text   string
	groups []group
}

// numbers yields those of a text that have enough digits. A date, a time of day or an IP address ends one.
func numbers(text string, minDigits int) iter.Seq[number] {
	return func(yield func(number) bool) {
		n, digits := number{text: text}, 0
		flush := func() bool {
			more := digits < minDigits || yield(n)
			n.groups, digits = n.groups[:0], 0
			return more
		}
		var chunk []group
		for i := 0; i < len(text); i++ {
			if !isDigit(text[i]) {
				continue
			}
			chunk = chunkAt(text, i, chunk[:0])
			apart := standsApart(text, chunk)
			if len(n.groups) > 0 && (apart || !separates(text[n.end():i])) && !flush() {
				return
			}
			i = chunk[len(chunk)-1].end
			if !apart {
				n.groups = append(n.groups, chunk...)
				digits += number{groups: chunk}.size()
			}
		}
		flush()
	}
}

// chunkAt appends the groups from a place on that single marks join, as in 12/2027.
func chunkAt(text string, i int, chunk []group) []group {
	for {
		end := skip(text, i, isDigit)
		chunk = append(chunk, group{i, end})
		if !oneOf(byteAt(text, end), "-./") || !isDigit(byteAt(text, end+1)) {
			return chunk
		}
		i = end + 1
	}
}

func standsApart(text string, chunk []group) bool {
	start, end := chunk[0].start, chunk[len(chunk)-1].end
	if len(chunk) == 1 {
		clock := byteAt(text, end) == ':' && isDigit(byteAt(text, end+1)) || byteAt(text, start-1) == ':' && isDigit(byteAt(text, start-2))
		return clock && end-start <= 2
	}
	return byteAt(text, start-1) != '+' && end-start <= 32 && (date().MatchString(text[start:end]) || len(chunk) >= 4 && address().MatchString(text[start:end]))
}

func separates(gap string) bool {
	if len(gap) > maxGap || strings.Count(gap, "\n") > 1 || strings.HasPrefix(gap, ".") && len(gap) > 1 && gap[1] != '(' {
		return false
	}
	return count(gap, func(b byte) bool { return isSpace(b) || oneOf(b, "-./()") }) == len(gap)
}

func (n number) start() int { return n.groups[0].start }

func (n number) end() int { return n.groups[len(n.groups)-1].end }

func (n number) part(from, to int) number { return number{text: n.text, groups: n.groups[from:to]} }

func (n number) size() (digits int) {
	for _, g := range n.groups {
		digits += g.len()
	}
	return digits
}

func (n number) digits() string {
	var digits strings.Builder
	for _, g := range n.groups {
		digits.WriteString(n.text[g.start:g.end])
	}
	return digits.String()
}

// gap returns what is before a group, which is nothing at either end of the number.
func (n number) gap(i int) string {
	if i <= 0 || i >= len(n.groups) {
		return ""
	}
	return n.text[n.groups[i-1].end:n.groups[i].start]
}

// tight is whether a single mark joins a group to the one before.
func (n number) tight(i int) bool { return len(n.gap(i)) == 1 && oneOf(n.gap(i)[0], "-./") }

// layout has the length of each group as a character: "334" for 202-555-0143, and "+" for a group of ten or more.
func (n number) layout() string {
	layout := make([]byte, len(n.groups))
	for i, g := range n.groups {
		layout[i] = "0123456789+"[min(g.len(), 10)]
	}
	return string(layout)
}

// joinedBefore is whether a value at a place would be the end of a name, a path or a hash.
func joinedBefore(text string, i int) bool {
	mark := byteAt(text, i-1)
	if isAlphanumeric(mark) {
		return true
	}
	if !oneOf(mark, "-._/") || !isAlphanumeric(byteAt(text, i-2)) {
		return false
	}
	// A dash or a full stop after an ordinary word is only punctuation.
	first := skipBack(text, i-1, 20, isAlphanumeric)
	return oneOf(mark, "_/") || count(text[first+1:i-1], isLower) < max(1, i-first-2) || oneOf(byteAt(text, first-1), "-._/")
}

// joinedAfter is whether a value that ends at a place would be the start of a name, a file's name or a hash.
func joinedAfter(text string, i int) bool {
	mark := byteAt(text, i)
	if isAlphanumeric(mark) {
		word := wordAt(text, i)
		return count(word, isDigit) > 0 || len(word) < 3 || strings.Trim(word, "abcdefABCDEF") == ""
	}
	if !oneOf(mark, "-._") {
		return false
	}
	word := wordAt(text, i+1)
	return word != "" && (mark == '_' || count(word, isDigit) > 0 || mark == '.' && isFileType(word) || mark == '-' && len(word) <= 2)
}
