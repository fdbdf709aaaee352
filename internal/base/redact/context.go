package redact

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// contextReach is how many bytes before a number are read, and maxDistance how many words that say nothing about it.
	contextReach = 96
	maxDistance  = 6
	// lettersToAWord is for counting words in a script with no spaces.
	lettersToAWord = 4
)

// cue is what a word says about a number near it.
type cue int

const (
	noCue cue = iota
	// filler can stand between a label and its number, as "is" does.
	filler
	// numberWord is a filler, but "my number" is a phone's.
	numberWord
	possessive
	phoneCue
	// callCue often comes before a phone number, but has other uses.
	callCue
	cardCue
	ssnCue
	// otherCue labels a number that is not personal, such as an order's.
	otherCue
	// figureCue labels one that is not a phone's, but could still be a card's.
	figureCue
	unit
)

// context is what the words around a number say.
type context struct {
	// cue is the nearest, and distance the words between it and the number, fillers aside.
	cue      cue
	distance int
	// after is whether the cue follows the number.
	after bool
	// listed is whether other numbers stand between the cue and this one.
	listed bool
	// amount is whether it has a unit or a currency.
	amount bool
	// prose is whether words lead up to it, and unspaced whether those are in a script with no spaces.
	prose, unspaced bool
}

// other is whether the nearest cue speaks of something that is not a phone.
func (c context) other() bool { return c.cue == otherCue || c.cue == figureCue }

type lexicon struct {
	words map[string]cue
	// stems begin a word or, in a script with no spaces, stand anywhere in one.
	stems dictionary[cue]
}

var cues = sync.OnceValue(func() *lexicon {
	l := &lexicon{words: map[string]cue{}}
	for c, words := range vocabulary() {
		for word := range strings.FieldsSeq(words) {
			if stem, isStem := strings.CutSuffix(word, "*"); isStem || strings.ContainsFunc(word, unspaced) {
				l.stems.add(stem, c)
			} else {
				l.words[word] = c
			}
		}
	}
	return l
})

func contextOf(text string, start, end int) context {
	before, after := behind(text, start, contextReach), ahead(text, end, 40)
	c := nearestBefore(before, count(text[start:end], isDigit))
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, " "))
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	following := wordsOf(after[:strings.IndexAny(after+"\n", "\n:;.=")])
	c.prose = inWord(last) || last == ':'
	c.unspaced = strings.ContainsFunc(behind(before, len(before), 8), unspaced) || unspaced(next)
	cents := byteAt(after, 0) == ',' && skip(after, 1, isDigit) == 3
	c.amount = unicode.Is(unicode.Sc, last) || unicode.Is(unicode.Sc, next) || next == '%' || cents || c.cue == unit && c.distance == 0 ||
		inWord(next) && len(following) > 0 && cueAtStart(following[0]) == unit
	if last == '#' && (c.cue == noCue || c.distance > 0) {
		c.cue, c.distance = figureCue, 0
	}
	if c.cue != noCue && (c.distance == 0 || c.distance == 1 && !c.other()) || isDigit(byteAt(after, 1)) {
		return c
	}
	for i, word := range following[:min(len(following), 3)] {
		if found, _ := cueOf(word); found == phoneCue || found == callCue {
			c.cue, c.distance, c.after = found, i, true
			break
		}
	}
	return c
}

func nearestBefore(before string, digits int) (c context) {
	words := wordsOf(before)
	numbered := false
	for _, word := range slices.Backward(words) {
		found, further := cueOf(word)
		c.distance += further
		switch {
		case found == possessive && numbered:
			c.cue = callCue
			return c
		case found == unit && c.distance > 0, found == noCue:
			c.distance, numbered = c.distance+1, false
		case found == numberWord:
			numbered = true
		case found != filler && found != possessive:
			c.cue = found
			tail := before[strings.LastIndex(before, word)+len(word):]
			c.listed = count(tail, isDigit) > 0
			// What labels another number does not reach past the end of its clause.
			if found >= otherCue && endsClause(tail, word, digits) {
				c.distance++
			}
			return c
		}
		if c.distance > maxDistance {
			break
		}
	}
	return c
}

// endsClause is given what lies between a label and a number of so many digits. In a list, other numbers of the same length lie there.
func endsClause(tail, label string, digits int) bool {
	if between := count(tail, isDigit); between > 0 {
		return between < 9 || between%max(1, digits) != 0
	}
	return strings.ContainsAny(tail, ",;!?。、") || strings.Contains(tail, "\n") && !strings.Contains(tail, ":") || strings.HasPrefix(tail, ".") && len(label) > 4
}

// wordsOf splits names such as homePhone too.
func wordsOf(text string) (words []string) {
	start, previous := -1, rune(0)
	for i, r := range text + " " {
		if start >= 0 && (!inWord(r) || unicode.IsLower(previous) && unicode.IsUpper(r) && i-start > 1 || changesScript(previous, r)) {
			words, start = append(words, text[start:i]), -1
		}
		if start < 0 && inWord(r) {
			start = i
		}
		previous = r
	}
	return words
}

func cueAtStart(word string) cue {
	word = strings.ToLower(word)
	if c, known := cues().words[word]; known {
		return c
	}
	return cues().stems.longest(word).value
}

// cueOf also returns how many words follow the cue, where a script hides them.
func cueOf(word string) (c cue, further int) {
	if first, _ := utf8.DecodeRuneInString(word); !unspaced(first) {
		return cueAtStart(word), 0
	}
	end := 0
	for i := range word {
		if stem := cues().stems.longest(word[i:]); stem.text != "" && i >= end && (stem.value != numberWord && stem.value != unit || c == noCue) {
			c, end = stem.value, i+len(stem.text)
		} else if stem.value == numberWord && i == end {
			end += len(stem.text)
		}
	}
	return c, utf8.RuneCountInString(word[end:]) / lettersToAWord
}
