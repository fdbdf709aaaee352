package link

import (
	"strings"
	"unicode"

	"mvdan.cc/xurls/v2"

	"interlock/internal/base/pattern"
)

var (
	// candidate is a word that could hold a link. Most text has none, and is spared the large pattern.
	candidate = pattern.Lazy(`[^\s<]*(?:\.[\pL\pN]|:/|[a-zA-Z]:[^\s<])[^\s<]*`)
	// opensLink makes a link of all that follows it, whatever that looks like.
	opensLink = pattern.Lazy(`(?i)\b(?:https?|ftp|wss?|javascript|vbscript):[^\s<>.,:;!?'"*_~)\]\[]|\bwww\.\w|//[\w.%+-]+@`)
	// fileOrField is such as notes.md or user.name. It has no room to carry anything away, and is seldom meant as a host.
	fileOrField = pattern.Lazy(`(?i)^[\w-]+\.(?:md|py|rs|sh|pl|pm|cc|so|tf|ml|ps|java|zip|mov|map|id|name|data|date|email|link|style|save|open|read|run|call|new|next|now|total|host|services?|target|properties)$`)
	// reserved is an ending that no real host has, and that a longer name of a file often holds, as in app.test.js or .env.local.
	reserved = pattern.Lazy(`^[\w-]+\.(?:test|example|local)$`)
	// hostGoesOn follows a link whose host a browser would take from further on.
	hostGoesOn = pattern.Lazy(`^[。．｡][\w-]`)
)

// Span is a link or an email address in a text.
type Span struct {
	Start, End int
	Email      bool
}

// Find returns the links and addresses that a person would see in a text, in order.
func Find(text string) []Span { return find(text, false) }

// findWidest has each link run on for as long as a renderer might take it to.
func findWidest(text string) []Span { return find(text, true) }

// Uncover is Find for a text that may have been built to deceive. It also returns the targets of its markup.
func Uncover(text string) (spans []Span, marked []string) {
	for _, t := range targets(text) {
		marked = append(marked, t.link)
	}
	return findWidest(text), marked
}

func find(text string, widest bool) (spans []Span) {
	if !strings.ContainsAny(text, ".:") {
		return nil
	}
	for _, at := range candidate().FindAllStringIndex(text, -1) {
		word, done := text[at[0]:at[1]], 0
		lastAt := strings.LastIndexByte(word, '@')
		for _, s := range inWord(word) {
			if s.End <= done {
				continue
			}
			s.Start = max(s.Start, done)
			if widest && !s.Email {
				s.End = widen(word, s, lastAt)
			}
			done = s.End
			spans = append(spans, Span{Start: at[0] + s.Start, End: at[0] + s.End, Email: s.Email})
		}
	}
	return spans
}

func inWord(word string) (spans []Span) {
	if !strings.ContainsFunc(word, unicode.IsLetter) && strings.Count(word, ".") < 3 {
		return nil // It is only a number.
	}
	relaxed := xurls.Relaxed()
	email := 2 * relaxed.SubexpIndex("relaxedEmail")
	for _, at := range relaxed.FindAllStringSubmatchIndex(word, -1) {
		found := word[at[0]:at[1]]
		inLongerName := strings.HasSuffix(word[:at[0]], ".") || (strings.HasPrefix(word[at[1]:], ".") && at[1]+1 < len(word) && unicode.IsLetter(rune(word[at[1]+1])))
		isName := fileOrField().MatchString(found) || (inLongerName && reserved().MatchString(found))
		if !isName && (strings.ContainsAny(found, "./") || strings.Count(found, ":") == 1) { // Not a::b.
			spans = append(spans, Span{Start: at[0], End: at[1], Email: at[email] >= 0})
		}
	}
	return withOpened(word, spans)
}

// withOpened adds a link that has no proper shape, such as www.a.b@example.com. It takes the rest of its word.
func withOpened(word string, spans []Span) []Span {
	next := 0
	for _, at := range opensLink().FindAllStringIndex(word, -1) {
		for next < len(spans) && spans[next].End <= at[0] {
			next++
		}
		if next == len(spans) || spans[next].Start > at[0] || spans[next].Email && spans[next].Start == at[0] {
			return append(spans[:next], Span{Start: at[0], End: len(strings.TrimRight(word, ".,:;!?>)"))})
		}
	}
	return spans
}

// widen returns where a link ends for Markdown, which takes all that follows a scheme or www. up to the next space.
func widen(word string, s Span, lastAt int) int {
	written, rest := strings.ToLower(word[s.Start:s.End]), word[s.End:]
	switch {
	case !strings.Contains(written, "://") && !strings.HasPrefix(written, "www."):
		return s.End
	case lastAt >= s.End, hostGoesOn().MatchString(rest):
		return len(word)
	}
	for i, r := range rest {
		if r == '>' || r == '|' || strings.HasPrefix(rest[i:], "](") || (r >= '\u2010' && !unicode.Is(unicode.Cf, r)) {
			rest = rest[:i]
			break
		}
	}
	const punctuation = ".,:;!?'\"`*_~)]}\\«»"
	return s.End + len(strings.TrimSuffix(strings.TrimRight(rest, punctuation), "'s"))
}
