package redact

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// dropped is what a character that cannot be seen folds to.
const dropped rune = -1

// folded is a text with its many ways to write one character made one, which remembers where each came from.
type folded struct {
	text   string
	shifts []shift
}

// shift says that from a place in the folded text on, the original is further along by some bytes.
type shift struct {
	at, by  int
	dropped bool
}

// fold rewrites a text with read, which returns the first character of what it is given and the bytes that it took.
func fold(text string, read func(string) (rune, int)) folded {
	var out strings.Builder
	var shifts []shift
	out.Grow(len(text))
	for i := 0; i < len(text); {
		r, size := read(text[i:])
		before := out.Len()
		if r != dropped {
			out.WriteRune(r)
		}
		i += size
		if out.Len()-before != size {
			shifts = append(shifts, shift{at: out.Len(), by: i - out.Len(), dropped: r == dropped})
		}
	}
	return folded{text: out.String(), shifts: shifts}
}

// plain folds a text for the rules that find values in it.
func plain(text string) folded {
	if count(text, func(b byte) bool { return b >= utf8.RuneSelf || b == '\\' }) == 0 {
		return folded{text: text}
	}
	return fold(text, func(rest string) (rune, int) {
		if rest[0] == '\\' { // Logs and JSON inside a string have their line breaks so.
			if i := strings.IndexByte("nrt", byteAt(rest, 1)); i >= 0 {
				return rune("\n\r\t"[i]), 2
			}
		}
		return readPlain(rest)
	})
}

// unfold moves spans of the folded text to where they came from.
func (f folded) unfold(spans []span) []span {
	for i, s := range spans {
		spans[i].start, spans[i].end = f.original(s.start, s.end)
	}
	return spans
}

// original returns where a part of the folded text came from, without what was dropped at its edges.
func (f folded) original(start, end int) (int, int) {
	first := sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].at > start })
	last := sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].at > end || f.shifts[i].at == end && f.shifts[i].dropped })
	if first > 0 {
		start += f.shifts[first-1].by
	}
	if last > 0 {
		end += f.shifts[last-1].by
	}
	return start, end
}

// readPlain reads digits of every script, spaces, dashes and full-width forms as their ASCII counterparts.
func readPlain(text string) (rune, int) {
	if text[0] < utf8.RuneSelf {
		return rune(text[0]), 1
	}
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r >= '！' && r <= '～':
		return r - '！' + '!', size
	case r == '−' || r == 'ー' || r == 'ｰ' || r == '⁃': // Japanese is often typed with its long vowel mark for a dash.
		return dashOrLetter(r, text[size:]), size
	case isIdeograph(r) || unicode.IsLetter(r):
		return r, size
	case unicode.IsDigit(r):
		return '0' + digitValue(r), size
	case unicode.IsSpace(r) || r == '·' || r == '・':
		return ' ', size
	case unicode.Is(unicode.Pd, r):
		return '-', size
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return dropped, size
	}
	return r, size
}

func dashOrLetter(r rune, rest string) rune {
	if next, _ := utf8.DecodeRuneInString(rest); unicode.IsLetter(r) && !unicode.IsDigit(next) {
		return r
	}
	return '-'
}

// digitValue relies on Unicode's promise that each script's digits are ten in a row, from zero.
func digitValue(digit rune) rune {
	first := digit
	for unicode.IsDigit(first - 1) {
		first--
	}
	return (digit - first) % 10
}
