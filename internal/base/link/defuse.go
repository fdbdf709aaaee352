package link

import (
	"slices"
	"strings"

	"interlock/internal/base/pattern"
)

// unfinished is an end that more text could make into a link, or into another link. One of its groups has what must wait.
// A word's first point does not, since it mostly ends a sentence.
var unfinished = pattern.Lazy(`(?:\]([(:][\s>]*\S*)|` + attribute + `\s*(=\s*\S*)|(?i:\b(?:https?|www))([.:]\S*)|[.:](\S+))$`)

// Defuse returns a text in which only the links that pass a test are still links. Any other can be read, as example[.]com,
// but no Markdown, HTML or chat client will follow or fetch it.
func Defuse(text string, allowed func(link string) bool) string {
	text = defuseMarkup(text, allowed)
	var out strings.Builder
	done := 0
	for _, s := range findWidest(text) {
		if written := text[s.Start:s.End]; !s.Email && !allowed(written) {
			out.WriteString(text[done:s.Start])
			out.WriteString(bracket(written))
			done = s.End
		}
	}
	if done == 0 {
		return text
	}
	// A new bracket can complete some markup, and what is left of a word can be another link.
	text = defuseMarkup(out.String()+text[done:], allowed)
	return defuseMarkup(defuseWords(text, allowed), allowed)
}

func bracket(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, ".", "[.]"), ":", "[:]")
}

// defuseWords takes the whole of each word that has a link which does not pass, so that nothing is left of it to be one.
func defuseWords(text string, allowed func(string) bool) string {
	return candidate().ReplaceAllStringFunc(text, func(word string) string {
		if slices.ContainsFunc(findWidest(word), func(s Span) bool { return !s.Email && !allowed(word[s.Start:s.End]) }) {
			return bracket(strings.NewReplacer("[.]", ".", "[:]", ":").Replace(word))
		}
		return word
	})
}

func defuseMarkup(text string, allowed func(string) bool) string {
	var out strings.Builder
	done := 0
	for _, t := range targets(text) {
		if !allowed(t.link) {
			out.WriteString(text[done:t.mark])
			out.WriteString(map[byte]string{'(': " (", ':': " :", '=': "[=]"}[text[t.mark]])
			done = t.mark + 1
		}
	}
	return out.String() + text[done:]
}

// Settled returns a text that is still being written, less an end of which Defuse cannot yet tell what to make.
func Settled(text string) string {
	from := max(0, len(text)-maxTargetBytes)
	at := unfinished().FindStringSubmatchIndex(text[from:])
	for i := 2; i < len(at); i += 2 {
		if at[i] >= 0 {
			return text[:from+at[i]]
		}
	}
	return text
}
