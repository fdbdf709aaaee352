package origin

import (
	"slices"
	"strings"
	"unicode"

	"interlock/internal/base/identifier"
	"interlock/internal/base/pattern"
)

var writtenNumber = pattern.Lazy(`^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$`)

// statement is something that the user said, ready to be searched for whole values.
type statement struct {
	text string
	// phrase is its words, each with a space on either side.
	phrase  string
	numbers map[string]bool
}

func parse(text string) statement {
	all := words(text)
	s := statement{text: text, phrase: phrase(all), numbers: map[string]bool{}}
	for _, word := range all {
		if writtenNumber().MatchString(word) {
			s.numbers[plainNumber(strings.ReplaceAll(word, ",", ""))] = true
		}
	}
	return s
}

// holds finds a number by its value, and a constant as it is spoken. Other text must be there exactly, and as whole words.
func (s statement) holds(value leaf) bool {
	if value.number {
		return s.numbers[value.text]
	}
	if value.constant && s.names(value.text) {
		return true
	}
	if !strings.Contains(s.text, value.text) {
		return false
	}
	sought := words(value.text)
	return len(sought) > 0 && strings.Contains(s.phrase, phrase(sought))
}

// names finds not_planned in "Not planned", "not-planned" and "NOT_PLANNED".
func (s statement) names(constant string) bool {
	parts, said := strings.Fields(identifier.Spoken(constant)), strings.ToLower(s.phrase)
	return len(parts) > 0 && slices.ContainsFunc([]string{" ", "-", "_"}, func(joint string) bool {
		return strings.Contains(said, " "+strings.Join(parts, joint)+" ")
	})
}

func phrase(words []string) string { return " " + strings.Join(words, " ") + " " }

// words drops punctuation around a word and keeps it inside one, so that no part
// of an address, an account number or an amount is a word by itself.
func words(text string) (found []string) {
	start := 0
	for i, r := range text + " " {
		if !separates(r) || (r == ',' && isDigit(text, i-1) && isDigit(text, i+1)) {
			continue
		}
		word := strings.TrimRightFunc(strings.TrimLeftFunc(text[start:i], opens), closes)
		if word != "" {
			found = append(found, word)
		}
		start = i + len(string(r))
	}
	return found
}

func separates(r rune) bool {
	return unicode.IsSpace(r) || unicode.In(r, unicode.Ps, unicode.Pe) || strings.ContainsRune("\"`<>,;|“”«»、。，；：！？", r)
}

func opens(r rune) bool { return unicode.Is(unicode.Sc, r) || strings.ContainsRune("'‘#*¿¡", r) }

func closes(r rune) bool { return unicode.Is(unicode.Sc, r) || strings.ContainsRune("'’*.:!?…", r) }

func isDigit(text string, i int) bool {
	return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9'
}
