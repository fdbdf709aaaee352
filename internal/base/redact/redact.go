// Package redact keeps secrets and personal data from a model. A secret is removed for
// good. Personal data becomes a placeholder, which a Table turns back. It does no I/O.
package redact

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/digest"
	"interlock/internal/base/strict"
)

// Removed stands where a secret was.
const Removed = "[secret]"

// minKnownBytes keeps a very short value, such as an initial, from being replaced inside every word.
const minKnownBytes = 4

// Redactor is one conversation's rules. With the zero value, it removes what is shaped like a credential.
type Redactor struct {
	Secrets Secrets
	// Kinds are the personal data to look for in text.
	Kinds []Kind
	// Salt keeps whoever sees a placeholder from finding its value by guessing.
	Salt string
	// Known is every placeholder so far. A value that a contract once masked is masked wherever it turns up.
	Known Table
}

// Fields are the paths in some JSON that its contract removes, and those that it masks.
type Fields struct{ Hidden, Masked []string }

// Text returns text as a model may see it, and adds the placeholders in that to used.
func (r Redactor) Text(text string, used Table) string { return r.rewriter(used)("", text) }

// JSON is Text for every string of a value. A value that needs no change keeps its bytes.
func (r Redactor) JSON(raw json.RawMessage, fields Fields, used Table) json.RawMessage {
	return rewriteJSON(raw, func(value any) any {
		for _, path := range fields.Hidden {
			remove(value, Steps(path))
		}
		for _, path := range fields.Masked {
			value = strict.At(value, Steps(path), func(field any) any {
				return strict.Strings(field, func(_, text string) string { return r.placeholder(declared, text, used) })
			})
		}
		rewrite := r.rewriter(used)
		return mapKeys(strict.Strings(value, rewrite), func(key string) string { return rewrite("", key) })
	})
}

// Reissue returns a text from another conversation with this one's placeholders, which it adds to used.
func (r Redactor) Reissue(text string, theirs, used Table) string {
	renamed := Table{}
	for name, value := range theirs {
		kind, _ := splitName(name)
		renamed[name] = r.placeholder(Kind(kind), value, used)
	}
	return renamed.RestoreText(text)
}

func (r Redactor) placeholder(kind Kind, value string, used Table) string {
	if value == "" || value == Removed || placeholders().FindString(value) == value {
		return value
	}
	name := "[" + string(kind) + "_" + digest.Of(r.Salt, value)[:digestDigits] + "]"
	used[name] = value
	return name
}

// span is a part of a text to replace. Only personal data has a kind.
type span struct {
	start, end int
	kind       Kind
	// password is set on a secret that is labelled as one.
	password bool
}

// rewriter is given a text, and the name of the field that it is in, if there is one.
func (r Redactor) rewriter(used Table) func(name, text string) string {
	known := r.knownValues(used)
	return func(name, text string) string {
		text = r.Secrets.scrub(name, text)
		shown := replace(text, findPersonal(name, text, r.Kinds), known.Replace, func(s span) string { return r.placeholder(s.kind, text[s.start:s.end], used) })
		if len(r.Known) > 0 {
			for _, name := range placeholders().FindAllString(shown, -1) {
				if value, known := r.Known[name]; known {
					used[name] = value
				}
			}
		}
		return shown
	}
}

// replace rewrites the spans of a text one way, and what is between them another.
func replace(text string, spans []span, between func(string) string, within func(span) string) string {
	var out strings.Builder
	done := 0
	for _, s := range merge(spans) {
		out.WriteString(between(text[done:s.start]))
		out.WriteString(within(s))
		done = s.end
	}
	return out.String() + between(text[done:])
}

// knownValues replaces what has no shape to be found by, the longest first.
func (r Redactor) knownValues(used Table) *strings.Replacer {
	names := map[string]string{}
	for _, table := range []Table{r.Known, used} {
		for name, value := range table {
			if strings.HasPrefix(name, "["+string(declared)) && len(value) >= minKnownBytes {
				names[value] = name
			}
		}
	}
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		pairs = append(pairs, value, names[value])
	}
	return strings.NewReplacer(pairs...)
}

// merge joins spans that overlap.
func merge(spans []span) (merged []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	for _, s := range spans {
		if len(merged) == 0 || s.start >= merged[len(merged)-1].end {
			merged = append(merged, s)
			continue
		}
		last := &merged[len(merged)-1]
		last.end = max(last.end, s.end)
	}
	return merged
}
