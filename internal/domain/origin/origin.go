// Package origin says where the values in a call's arguments came from. It
// trusts only what it can find, so whatever a model or a third party wrote is
// untrusted without having to be recognized.
package origin

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/redact"
	"interlock/shared/contract"
)

// Origin is where a value came from.
type Origin string

const (
	// User is a value that the authenticated caller wrote.
	User Origin = "user"
	// Trusted is a value from a result field that its contract declares trusted.
	Trusted Origin = "trusted"
	// Untrusted is any other.
	Untrusted Origin = "untrusted"
)

// Evidence is what one run adds to what can be trusted. It is stored apart from
// the run's messages, so cutting or summarizing those changes no origin.
type Evidence struct {
	Said string `json:"said,omitempty"`
	// Quoted are words of the user's from other conversations.
	Quoted  []string `json:"quoted,omitempty"`
	Vouched []string `json:"vouched,omitempty"`
	// Placeholders are those that the run showed the model. They confer no trust.
	Placeholders redact.Table `json:"placeholders,omitempty"`
}

// Size is the bytes of text in the evidence.
func (e Evidence) Size() int {
	size := len(e.Said)
	for _, value := range slices.Concat(e.Quoted, e.Vouched) {
		size += len(value)
	}
	for name, value := range e.Placeholders {
		size += len(name) + len(value)
	}
	return size
}

// Vouched returns the values in the trusted fields of a call's output. An echo
// of the call's own arguments is left out, or passing through a tool would launder a value.
func Vouched(tool contract.Contract, arguments, output json.RawMessage) []string {
	if len(tool.Trusted) == 0 {
		return nil
	}
	echoes := map[string]bool{}
	for _, value := range leaves(decode(arguments), tool.Input.Document()) {
		echoes[fold(value.text)] = true
	}
	var values []string
	decoded := decode(output)
	for _, path := range tool.Trusted {
		values = collect(values, decoded, redact.Steps(path))
	}
	values = slices.DeleteFunc(values, func(value string) bool { return echoes[fold(value)] })
	slices.Sort(values)
	return slices.Compact(values)
}

// Tracer finds values in evidence. The zero value trusts nothing.
type Tracer struct {
	said    []statement
	vouched map[string]bool
}

// Add takes in more evidence.
func (t *Tracer) Add(e Evidence) {
	if e.Said != "" {
		t.said = append(t.said, parse(e.Said))
	}
	for _, words := range e.Quoted {
		t.said = append(t.said, parse(words))
	}
	if t.vouched == nil {
		t.vouched = map[string]bool{}
	}
	for _, value := range e.Vouched {
		t.vouched[value] = true
	}
}

// Trace gives each argument the origin of the least trusted value in it. One that
// the tool normalized only in case or spacing can also be found as it was proposed.
func (t *Tracer) Trace(tool contract.Contract, arguments, proposed json.RawMessage) map[string]Origin {
	fields, _ := decode(arguments).(map[string]any)
	asProposed, _ := decode(proposed).(map[string]any)
	origins := map[string]Origin{}
	for name, field := range fields {
		schema := tool.Input.Document().Properties[name]
		before := leaves(asProposed[name], schema)
		origins[name] = User
		for i, value := range leaves(field, schema) {
			found := t.find(value)
			if found == Untrusted && i < len(before) && fold(before[i].text) == fold(value.text) {
				found = t.find(before[i])
			}
			if found != User {
				origins[name] = found
			}
			if found == Untrusted {
				break
			}
		}
	}
	return origins
}

// Of is the origin of one text, taken whole.
func (t *Tracer) Of(text string) Origin { return t.find(leaf{text: text}) }

func (t *Tracer) find(value leaf) Origin {
	switch {
	case value.text == "":
		return Untrusted
	case slices.ContainsFunc(t.said, func(s statement) bool { return s.holds(value) }):
		return User
	case t.vouched[value.text]:
		return Trusted
	default:
		return Untrusted
	}
}

func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }
