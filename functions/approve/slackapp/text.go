package slackapp

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"interlock/internal/base/strict"
)

// maxSection is Slack's limit in characters. It is applied to bytes, which are never fewer.
const maxSection = 3000

// plain is the only kind of text that is sent, so nothing is formatted, linked or turned into an emoji.
func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, inert(text), false, false)
}

// inert escapes Slack's three control characters, and spells out those that cannot be seen.
func inert(text string) string {
	var out strings.Builder
	for _, r := range slackutilsx.EscapeMessage(text) {
		if r != '\n' && (!unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// section is never folded behind "see more", where Slack would hide it while a button stayed in sight.
func section(text string) slack.Block {
	return slack.NewSectionBlock(plain(text), nil, nil, slack.SectionBlockOptionExpand(true))
}

// sections spreads text over as many blocks as it needs.
func sections(text string) (blocks []slack.Block) {
	start, size := 0, 0
	for i, r := range text {
		width := len(inert(string(r)))
		size += width
		if size > maxSection {
			blocks, start, size = append(blocks, section(text[start:i])), i, width
		}
	}
	return append(blocks, section(text[start:]))
}

// quoted marks every line of someone else's text, so that none passes for the card's own.
func quoted(text string) string { return strings.ReplaceAll("\n"+text, "\n", "\n│ ") }

func names(people []string) string {
	quoted := make([]string, len(people))
	for i, person := range people {
		quoted[i] = strconv.Quote(person)
	}
	return strings.Join(quoted, " and ")
}

func clock(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// listing gives each argument one line, as JSON, so that no value can pass for another line.
func listing(arguments json.RawMessage, untrusted []string) string {
	var values map[string]any
	_ = strict.KeepNumbers(arguments, &values) // They have passed their schema, and so are an object.
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines.WriteString("• ")
		if slices.Contains(untrusted, name) {
			lines.WriteString("UNTRUSTED ")
		}
		// The name is escaped, since a tool that takes any argument would let a model choose it.
		lines.WriteString(strings.Trim(strconv.Quote(name), `"`) + " = ")
		_ = encoder.Encode(values[name]) // This ends the line.
	}
	return strings.TrimSuffix("\n"+lines.String(), "\n")
}
