package origin

import (
	"hash/fnv"
	"iter"
	"maps"
	"strings"
	"unicode"
)

// A text repeats another if they share so many words in a row, or all of its own if it has fewer. A shorter one than minWords never does.
const (
	runWords = 5
	minWords = 3
)

// passage is text that a model was shown, and that may be untrusted.
type passage struct {
	// text can be JSON. echo is what the model wrote to get it, which is no third party's.
	text, echo string
	words      []uint32
}

// Hear takes in a passage. Whatever of it is also in the evidence does not count as untrusted.
func (t *Tracer) Hear(text, echo string) { t.heard = append(t.heard, &passage{text: text, echo: echo}) }

// run is some words in a row.
type run [runWords]uint32

func (t *Tracer) repeats(texts []string) bool {
	sought := map[run]bool{}
	for _, text := range texts {
		words := hashWords(text)
		for r := range runs(words, min(runWords, max(minWords, len(words)))) {
			sought[r] = true
		}
	}
	if len(sought) == 0 {
		return false
	}
	repeated := map[run]bool{}
	for _, p := range t.heard {
		if p.words == nil {
			p.words = hashWords(p.text)
		}
		maps.Copy(repeated, without(among(sought, p.words), p.echo))
	}
	for _, s := range t.said {
		repeated = without(repeated, s.text)
	}
	for value := range t.vouched {
		repeated = without(repeated, value)
	}
	return len(without(repeated, t.own)) > 0
}

// among returns those of some runs that are in a text.
func among(sought map[run]bool, words []uint32) map[run]bool {
	found := map[run]bool{}
	for length := minWords; length <= runWords; length++ {
		for r := range runs(words, length) {
			if sought[r] {
				found[r] = true
			}
		}
	}
	return found
}

func without(some map[run]bool, text string) map[run]bool {
	if len(some) > 0 {
		for r := range among(some, hashWords(text)) {
			delete(some, r)
		}
	}
	return some
}

func runs(words []uint32, length int) iter.Seq[run] {
	return func(yield func(run) bool) {
		for i := 0; i+length <= len(words); i++ {
			var r run
			copy(r[:], words[i:i+length])
			if !yield(r) {
				return
			}
		}
	}
}

// hashWords ignores case, punctuation and JSON's escapes. In a script that has no spaces, each character is a word.
func hashWords(text string) []uint32 {
	const afterKey = "0key0" // So that a field's name does not run on into its value.
	unescaped := strings.NewReplacer(`":`, " "+afterKey+" ", `\n`, " ", `\r`, " ", `\t`, " ", `\u003c`, " ", `\u003e`, " ", `\u0026`, " ").Replace(text)
	hashes, hash := []uint32{}, fnv.New32a()
	for word := range strings.FieldsFuncSeq(strings.ToLower(unescaped), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
		parts := []string{word}
		if strings.ContainsFunc(word, unspaced) {
			parts = strings.Split(word, "")
		}
		for _, part := range parts {
			hash.Reset()
			hash.Write([]byte(part))
			hashes = append(hashes, hash.Sum32())
		}
	}
	return hashes
}

func unspaced(r rune) bool {
	return r >= 'ก' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
