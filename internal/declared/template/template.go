// Package template fills in the references, such as $input.amount, in a declared request. It is pure.
package template

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"interlock/internal/base/strict"
)

// reference is $name.name, or ${…} for one that text follows or that has other characters. $$ is a dollar sign.
var reference = regexp.MustCompile(`\$(?:\$|\{([^{}]+)\}|([A-Za-z_]\w*(?:\.\w+)*))`)

// Ref is one reference.
type Ref struct {
	// Path starts with the name of what is referred to.
	Path []string
	// Whole is set if it is all of a value, which then keeps its type, and is left out if it is an argument that was not given.
	Whole bool
}

func (r Ref) String() string { return "$" + strings.Join(r.Path, ".") }

// refIn is false for $$.
func refIn(match, text string) (Ref, bool) {
	groups := reference.FindStringSubmatch(match)
	return Ref{Path: strings.Split(groups[1]+groups[2], "."), Whole: match == text}, match != "$$"
}

// Refs lists the references in decoded JSON.
func Refs(value any) (refs []Ref) {
	strict.Strings(value, func(_, text string) string {
		for _, match := range reference.FindAllString(text, -1) {
			if ref, is := refIn(match, text); is {
				refs = append(refs, ref)
			}
		}
		return text
	})
	return refs
}

// Literal returns the template that stands for a text as it is.
func Literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// To returns the reference to a path.
func To(path ...string) string {
	if bare := "$" + strings.Join(path, "."); reference.FindString(bare) == bare {
		return bare
	}
	return "${" + strings.Join(path, ".") + "}"
}

// Input is the name of a call's arguments.
const Input = "input"

// Scope is what references can name, as decoded JSON.
type Scope map[string]any

// Unset is the error for a reference that has no value. Leaving it out could widen a request, as a missing filter does.
type Unset struct{ Ref }

func (u Unset) Error() string { return u.String() + " has no value" }

func (s Scope) value(ref Ref) (any, error) {
	value := At(s[ref.Path[0]], ref.Path[1:])
	if ref.Path[0] == Input && (value != nil || ref.Whole) {
		return value, nil
	}
	if value == nil || value == "" {
		return nil, Unset{ref}
	}
	return value, nil
}

// Fill returns a copy of decoded JSON with its references filled in. What it fills in is never read as a template.
func (s Scope) Fill(value any) (filled any, err error) {
	switch v := value.(type) {
	case string:
		if ref, is := wholeRef(v); is {
			return s.value(ref)
		}
		return s.Verbatim(v)
	case []any:
		list := []any{}
		for _, item := range v {
			err = s.keep(item, func(filled any) { list = append(list, filled) }, err)
		}
		return list, err
	case map[string]any:
		object := map[string]any{}
		for name, field := range v {
			err = s.keep(field, func(filled any) { object[name] = filled }, err)
		}
		return object, err
	default:
		return value, nil
	}
}

// keep passes on a part, unless that is an argument which was not given. It returns the first error so far.
func (s Scope) keep(part any, add func(any), earlier error) error {
	filled, err := s.Fill(part)
	if filled != nil || part == nil {
		add(filled)
	}
	if earlier != nil {
		return earlier
	}
	return err
}

func wholeRef(text string) (Ref, bool) {
	if text == "" || reference.FindString(text) != text {
		return Ref{}, false
	}
	return refIn(text, text)
}

// Text fills in a text, with each value escaped.
func (s Scope) Text(text string, escape func(string) string) (filled string, err error) {
	filled = reference.ReplaceAllStringFunc(text, func(match string) string {
		ref, is := refIn(match, "")
		if !is {
			return "$"
		}
		value, unset := s.value(ref)
		if unset != nil {
			err = unset
		}
		return escape(String(value))
	})
	return filled, err
}

// Verbatim is Text with nothing escaped.
func (s Scope) Verbatim(text string) (string, error) {
	return s.Text(text, func(value string) string { return value })
}

// Pattern returns a regular expression for what a text can be filled in as, given one for a value.
func Pattern(text, value string) string {
	parts := reference.Split(text, -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return strings.Join(parts, value)
}

// String is a string's text, or any other value's JSON.
func String(value any) string {
	if text, is := value.(string); is {
		return text
	}
	encoded, _ := json.Marshal(value) // It has been JSON before.
	return string(encoded)
}

// At returns the value at a path of names and indexes, or nil.
func At(value any, path []string) any {
	for _, step := range path {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		}
	}
	return value
}

// Decoded returns a value as decoded JSON.
func Decoded[T any](value T) (decoded any) {
	encoded, err := json.Marshal(value)
	if err == nil {
		err = strict.KeepNumbers(encoded, &decoded)
	}
	if err != nil {
		panic(fmt.Sprintf("a %T has no JSON form", value))
	}
	return decoded
}
