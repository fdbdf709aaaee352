package redact

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"interlock/internal/base/pattern"
	"interlock/internal/base/strict"
)

// placeholders finds them as they are issued.
var placeholders = pattern.Lazy(`\[(?:email|phone|card|iban|ssn|personal)_[0-9a-f]{12}\]`)

// Table has the value of each placeholder. Its methods know a placeholder however a model has written it.
type Table map[string]string

// MentionedIn returns the part of the table that a text needs.
func (t Table) MentionedIn(text string) Table {
	mentioned := Table{}
	if len(t) == 0 {
		return mentioned
	}
	for _, m := range t.index().mentions(text) {
		if m.name != "" {
			mentioned[m.name] = t[m.name]
		}
	}
	return mentioned
}

// Restore puts values back in the strings and keys at or under some paths, where "." is the whole value.
// It also returns a placeholder there that stands for no one value, if there is one.
func (t Table) Restore(raw json.RawMessage, paths ...string) (restored json.RawMessage, unknown string) {
	if len(paths) == 0 {
		return raw, ""
	}
	known := t.index()
	restore := func(text string) string {
		text, missing := t.restore(text, known)
		unknown = max(unknown, missing)
		return text
	}
	restored = rewriteJSON(raw, func(value any) any {
		for _, path := range paths {
			value = strict.At(value, Steps(path), func(field any) any { return mapText(field, restore) })
		}
		return value
	})
	return restored, unknown
}

// RestoreText is Restore for one text.
func (t Table) RestoreText(text string) string {
	restored, _ := t.restore(text, t.index())
	return restored
}

func (t Table) restore(text string, known index) (restored, unknown string) {
	var out strings.Builder
	done := 0
	for _, m := range known.mentions(text) {
		before, written, value := text[done:m.start], text[m.start:m.end], t[m.name]
		switch {
		case m.name == "":
			value, unknown = written, max(unknown, written)
		case done == 0 && isAlphanumeric(written[0]) && strings.Trim(before, "`([ ") == "" && strings.Trim(text[m.end:], "`)] ") == "":
			return value, "" // With no other words, these marks stood for its brackets.
		case written[0] == '%' && (strings.HasSuffix(before, "=") || strings.HasSuffix(before, "/")):
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		out.WriteString(before)
		out.WriteString(value)
		done = m.end
	}
	return out.String() + text[done:], unknown
}

// Left returns the placeholders in a text as they are written, sorted and each once, whether or not the table has them.
// Removed is among them if the text has it in any form.
func (t Table) Left(text string) (left []string) {
	for _, m := range t.index().mentions(text) {
		left = append(left, text[m.start:m.end])
	}
	if removedShape().MatchString(fold(text, readEscaped).text) {
		left = append(left, Removed)
	}
	slices.Sort(left)
	return slices.Compact(left)
}

// LeftInJSON is Left for every string and key of a value.
func (t Table) LeftInJSON(raw json.RawMessage) []string {
	var texts []string
	rewriteJSON(raw, func(value any) any {
		return mapText(value, func(text string) string {
			texts = append(texts, text)
			return text
		})
	})
	return t.Left(strings.Join(texts, "\x00"))
}

// withheld stands where a placeholder was, for a reader to whom it would mean nothing.
const withheld = "[personal data]"

// Blank returns text with no placeholder in it, and none of their values.
func (t Table) Blank(text string) string {
	var out strings.Builder
	done := 0
	for _, m := range t.index().mentions(text) {
		out.WriteString(text[done:m.start])
		out.WriteString(withheld)
		done = m.end
	}
	return out.String() + text[done:]
}

// Readable returns a value with its placeholders restored, and any that stands for nothing blanked.
func (t Table) Readable(raw json.RawMessage) json.RawMessage {
	restored, unknown := t.Restore(raw, ".")
	if unknown == "" {
		return restored
	}
	return rewriteJSON(restored, func(value any) any { return mapText(value, t.Blank) })
}
