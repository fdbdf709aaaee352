package contract

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/redact"
	"interlock/shared/actor"
)

// Trust makes an output field trusted in those records that meet a condition, such as on their author.
type Trust struct {
	Field string `json:"field"`
	// When is the path of the field that is tested, in the same record or in one that holds it. No third party may be able to write it.
	When string `json:"when"`
	// One of these tests it, as text. A value can be $caller.id, $caller.tenant or $caller.attributes.NAME, and a pattern must match it whole.
	Is      []string `json:"is,omitempty"`
	IsNot   []string `json:"is_not,omitempty"`
	Matches string   `json:"matches,omitempty"`
}

// Test returns the condition, for one caller. An empty value never meets it.
func (t Trust) Test(caller actor.Actor) func(value string) bool {
	matches := WholeMatch(t.Matches)
	among := func(listed []string, value string) bool {
		return slices.ContainsFunc(listed, func(one string) bool { return callerValue(one, caller) == value })
	}
	return func(value string) bool {
		return value != "" && (among(t.Is, value) || matches(value) || (len(t.IsNot) > 0 && !among(t.IsNot, value)))
	}
}

// WholeMatch returns the test of whether a pattern matches all of a text. An empty or broken one matches nothing.
func WholeMatch(pattern string) func(string) bool {
	compiled, err := regexp.Compile(pattern)
	if err != nil || pattern == "" {
		return func(string) bool { return false }
	}
	compiled.Longest()
	return func(text string) bool { return text != "" && compiled.FindString(text) == text }
}

const callerAttribute = "$caller.attributes."

func callerValue(written string, caller actor.Actor) string {
	switch name, isAttribute := strings.CutPrefix(written, callerAttribute); {
	case isAttribute:
		return caller.Attributes[name]
	case written == "$caller.id":
		return caller.ID
	case written == "$caller.tenant":
		return caller.Tenant
	default:
		return written
	}
}

func (r *review) trust() {
	for _, path := range r.Trusted {
		r.trustable(path)
	}
	for _, t := range r.TrustedWhen {
		r.trustable(t.Field)
		r.condition(t)
	}
	for _, path := range slices.Sorted(maps.Keys(r.TrustedNames)) {
		r.require(path != "" && KindOf(r.Output.at(path)) == "string", "the trusted name %q is not a string in its output", path)
		_, err := regexp.Compile(r.TrustedNames[path])
		r.require(err == nil && r.TrustedNames[path] != "", "the trusted name %q needs a pattern in Go's syntax", path)
	}
}

func (r *review) trustable(path string) {
	r.require(path != "" && slices.Contains([]string{"string", "integer", "number"}, KindOf(r.Output.at(path))),
		"the trusted field %q is not a string or a number in its output", path)
}

func (r *review) condition(t Trust) {
	record := r.Output.at(strings.Join(t.Record(), "."))
	tested := redact.Steps(t.When)[len(t.Record()):]
	for _, name := range tested {
		if record != nil {
			record = record.Properties[name] // Not through a list, which would have many values.
		}
	}
	r.require(len(tested) > 0 && slices.Contains([]string{"string", "integer", "boolean"}, KindOf(record)),
		"%q is trusted by %q, which must be one other string, whole number or boolean of its record", t.Field, t.When)
	tests := slices.DeleteFunc([]bool{len(t.Is) > 0, len(t.IsNot) > 0, t.Matches != ""}, func(given bool) bool { return !given })
	r.require(len(tests) == 1, "the condition on %q needs exactly one of is, is_not and matches", t.Field)
	_, err := regexp.Compile(t.Matches)
	r.require(err == nil, "the condition on %q needs a pattern in Go's syntax", t.Field)
	for _, value := range slices.Concat(t.Is, t.IsNot) {
		known := value == "$caller.id" || value == "$caller.tenant" || strings.HasPrefix(value, callerAttribute)
		r.require(known || !strings.HasPrefix(value, "$"), "the condition on %q names %s; it can name $caller.id, $caller.tenant and %sNAME", t.Field, value, callerAttribute)
	}
}

// Record is the path of the innermost object that holds both the field and what is tested.
func (t Trust) Record() []string {
	field, when := redact.Steps(t.Field), redact.Steps(t.When)
	n := 0
	for n < len(field) && n < len(when) && field[n] == when[n] {
		n++
	}
	return field[:n]
}
