package redact

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func isUpper(b byte) bool { return b >= 'A' && b <= 'Z' }

func isLower(b byte) bool { return b >= 'a' && b <= 'z' }

func isLetter(b byte) bool { return isLower(b) || isUpper(b) }

func isAlphanumeric(b byte) bool { return isDigit(b) || isLetter(b) }

func isSpace(b byte) bool { return b == ' ' || b >= '\t' && b <= '\r' }

func oneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }

// byteAt is zero outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns where a stretch of bytes ends.
func skip(text string, i int, in func(byte) bool) int {
	for i < len(text) && in(text[i]) {
		i++
	}
	return i
}

// skipBack returns where the stretch of bytes before i begins, looking no further than limit bytes.
func skipBack(text string, i, limit int, in func(byte) bool) int {
	for first := max(0, i-limit); i > first && in(text[i-1]); {
		i--
	}
	return i
}

// ahead and behind are as much of a text as a rule may look at. A fixed reach keeps the work linear.
func ahead(text string, i, reach int) string { return text[i:min(len(text), i+reach)] }

func behind(text string, i, reach int) string { return text[max(0, i-reach):i] }

func count(text string, in func(byte) bool) (n int) {
	for i := range len(text) {
		if in(text[i]) {
			n++
		}
	}
	return n
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// unspaced is whether a letter's script runs on into the next word.
func unspaced(r rune) bool {
	return r >= 'ก' && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// isIdeograph spares Chinese and Japanese text the search of Unicode's tables.
func isIdeograph(r rune) bool { return r >= 0x4e00 && r <= 0x9fff }

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }

// lowerInPlace is strings.ToLower for valid text, but leaves a letter that would change its length.
func lowerInPlace(text string) string {
	return strings.Map(func(r rune) rune {
		if isIdeograph(r) {
			return r
		}
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}

// wordSet is built when it is first needed, to keep a cold start short.
func wordSet(words string) func(string) bool {
	set := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
	return func(word string) bool { return set()[word] }
}

// dictionary finds any of many strings, of two bytes or more, in one pass.
type dictionary[T any] struct {
	begins  [1 << 16]bool
	entries map[string][]entry[T]
}

type entry[T any] struct {
	text  string
	value T
}

func (d *dictionary[T]) add(text string, value T) {
	if d.entries == nil {
		d.entries = map[string][]entry[T]{}
	}
	d.begins[int(text[0])<<8|int(text[1])] = true
	d.entries[text[:2]] = append(d.entries[text[:2]], entry[T]{text, value})
}

// next returns the first place from i on where an entry may begin, or the end of the text.
func (d *dictionary[T]) next(text string, i int) int {
	for ; i+1 < len(text); i++ {
		if d.begins[int(text[i])<<8|int(text[i+1])] {
			return i
		}
	}
	return len(text)
}

// longest returns the longest entry that a text begins with, which is empty if there is none.
func (d *dictionary[T]) longest(text string) (found entry[T]) {
	if len(text) < 2 || !d.begins[int(text[0])<<8|int(text[1])] {
		return found
	}
	for _, e := range d.entries[text[:2]] {
		if len(e.text) > len(found.text) && strings.HasPrefix(text, e.text) {
			found = e
		}
	}
	return found
}

// wordAt returns the ASCII letters and digits from a place on, or enough of them to judge by.
func wordAt(text string, i int) string {
	text = ahead(text, i, 40)
	return text[:skip(text, 0, isAlphanumeric)]
}
