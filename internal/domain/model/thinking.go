package model

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/pattern"
)

const (
	thinkingName = `(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratch_?pad|inner_monologue)`
	// channel begins the header of one of gpt-oss's messages.
	channel = `(?:<\|start\|>\s*assistant\s*)?<\|channel\|>\s*`
)

// The kinds of tag, which are the groups of thinkingTag.
const (
	opens = iota + 1
	closes
	finalChannel
	otherChannel
	wrapper
)

var (
	thinkingTag = pattern.Lazy(`(?i)` +
		`(<\s*` + thinkingName + `(?:\s+[\w-]+=[^<>\n]*)?\s*>|\[think(?:ing)?\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel>thought|` +
		channel + `analysis\s*(?:<\|message\|>)?|(?-i:^analysis\p{Lu}))|` +
		`(<\s*/\s*` + thinkingName + `\s*>|\[/think(?:ing)?\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>)|` +
		`(` + channel + `final\s*(?:<\|constrain\|>\s*\w+\s*)?(?:<\|message\|>)?|assistantfinal)|` +
		`(` + channel + `commentary)|` +
		`(</?(?:response|answer|final_answer|output)>|<\|(?:end|return|(?:begin|end)_of_solution|(?:start|end)_response)\|>)`)

	// namedTag follows a tag that a sentence is about, as in "the <think> and </think> tags".
	namedTag = pattern.Lazy(`^["'”’]?(?:\s*(?:and|or|\.\.\.|…)?\s*["'“‘]?[<\[]/\w+[>\]]["'”’]?)? (?:tags?|blocks?|elements?|tokens?|markers?)\b`)
)

// WithoutThinking takes the reasoning that a model wrote in tags out of a reply's text, and returns it apart.
func (r Reply) WithoutThinking() (_ Reply, thinking string) {
	answer, thinking := SplitThinking(r.Text())
	if thinking == "" {
		return r, ""
	}
	// A tag can span blocks, so the first of them takes all that is left.
	isText := func(b Block) bool { return b.Text != "" }
	first := slices.IndexFunc(r.Blocks, isText)
	r.Blocks = slices.DeleteFunc(slices.Clone(r.Blocks), isText)
	if answer != "" {
		r.Blocks = slices.Insert(r.Blocks, first, Block{Text: answer})
	}
	return r, thinking
}

// SplitThinking parts a text into its answer, and its reasoning with the tags. A tag in code or in JSON is part of the answer.
// Where the two cannot be told apart, all of it is reasoning.
func SplitThinking(text string) (answer, thinking string) {
	var kept, dropped strings.Builder
	raw := []byte(text)
	at, depth, openedAt, inChannels, found := 0, 0, 0, false, false
	take := func(to int, keep bool) {
		if keep {
			kept.WriteString(text[at:to])
		} else {
			dropped.WriteString(text[at:to])
		}
		at = to
	}
	for _, tag := range tagsOf(text) {
		if depth == 0 && kept.Len() == 0 && json.Valid(raw[at:]) {
			break
		}
		take(tag.start, depth == 0 && (kept.Len() > 0 || strings.TrimSpace(text[at:tag.start]) != ""))
		switch {
		case tag.kind == opens:
			depth, openedAt = depth+1, tag.start
			inChannels = inChannels || strings.Contains(text[tag.start:tag.end], "<|channel|>")
		case tag.kind == closes && depth > 0:
			depth--
		case tag.kind == closes, tag.kind == finalChannel && !inChannels: // The prompt's template held the opening tag.
			dropped.WriteString(kept.String())
			kept.Reset()
			depth = 0
		case tag.kind == finalChannel, tag.kind == otherChannel:
			depth = 0
		}
		found = found || tag.kind < otherChannel
		take(tag.end, tag.kind == otherChannel) // That header is a call written as text, and is judged as one.
	}
	take(len(text), depth == 0)
	switch {
	case !found:
		return text, ""
	case depth > 0 && midSentence(text[:openedAt]):
		return "", text
	default:
		return strings.TrimSpace(kept.String()), dropped.String()
	}
}

// MentionsThinking reports whether a text has a tag of reasoning anywhere, even in code.
func MentionsThinking(text string) bool {
	return slices.ContainsFunc(thinkingTag().FindAllStringSubmatch(text, -1), func(match []string) bool { return match[wrapper] == "" })
}

type tag struct{ kind, start, end int }

// tagsOf leaves out the tags that a text only mentions.
func tagsOf(text string) (tags []tag) {
	if !strings.ContainsAny(text, "<[◁") && !strings.HasPrefix(text, "analysis") && !strings.Contains(text, "assistantfinal") {
		return nil // This is far quicker than the search.
	}
	mentionEnd := 0
	for _, match := range thinkingTag().FindAllStringSubmatchIndex(withoutCode(text), -1) {
		t := tag{kind: opens, start: match[0], end: match[1]}
		for match[2*t.kind] < 0 {
			t.kind++
		}
		after := text[t.end:min(len(text), t.end+64)]
		if mention := namedTag().FindString(after); mention != "" && midSentence(text[:t.start]) {
			mentionEnd = t.end + len(mention)
		}
		isLink := text[t.start] == '[' && strings.HasPrefix(after, "(http")
		if t.start >= mentionEnd && !isLink {
			tags = append(tags, t)
		}
	}
	return tags
}

// midSentence reports whether a text breaks off after a word and a space.
func midSentence(text string) bool {
	word, spaced := strings.CutSuffix(strings.TrimRight(text, `"'“‘(`), " ")
	return spaced && endsInLetter(word)
}
