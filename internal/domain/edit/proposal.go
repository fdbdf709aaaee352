package edit

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/digest"
	"interlock/shared/contract"
	"interlock/shared/money"
)

// Proposal is an edit that fits its tool's schema.
type Proposal struct {
	Arguments json.RawMessage
	// Changes are all that differs, with money in ordinary units.
	Changes []Change
}

// Change is one argument, before and after.
type Change struct{ Label, Before, After string }

// Digest lets a form prove that what it sends is what was previewed.
func (p Proposal) Digest() string { return digest.Of("edit", string(p.Arguments)) }

// Mistakes are what is wrong with a form, by the index of the field, or under Whole.
type Mistakes map[int]string

// Whole is the key of a mistake that is in no one field.
const Whole = -1

// Read takes what was typed in each field.
func (f Form) Read(typed []string) (Proposal, Mistakes) {
	values, mistakes := map[string]json.RawMessage{}, Mistakes{}
	// Money is read last, in the currency that was typed.
	for _, wanted := range []kind{asText, asJSON, asMoney} {
		for i, field := range f.Fields {
			if field.kind != wanted {
				continue
			}
			value, err := f.value(field, typed[i], values)
			if err != nil {
				mistakes[i] = err.Error()
			} else if value != nil {
				values[field.name] = value
			}
		}
	}
	if len(mistakes) > 0 {
		return Proposal{}, mistakes
	}
	proposal, err := f.propose(values)
	if err != nil {
		return Proposal{}, Mistakes{Whole: err.Error()}
	}
	return proposal, nil
}

// value is nil for an argument that is left out.
func (f Form) value(field Field, typed string, others map[string]json.RawMessage) (json.RawMessage, error) {
	switch {
	case typed == field.Initial && (field.kind != asMoney || f.currency(others) == f.currency(f.original)):
		return f.original[field.name], nil
	case field.kind == asMoney:
		minor, err := money.Parse(typed, f.currency(others))
		return strconv.AppendInt(nil, minor, 10), err
	case field.kind == asText:
		return json.Marshal(typed)
	case strings.TrimSpace(typed) == "":
		return nil, nil
	case json.Valid([]byte(typed)):
		return json.RawMessage(typed), nil
	default:
		return nil, errors.New("this must be JSON; write a number with no commas or currency sign")
	}
}

func (f Form) propose(values map[string]json.RawMessage) (Proposal, error) {
	encoded, _ := json.Marshal(values) // Each is valid.
	checked, rejection := f.tool.CheckInput(encoded)
	if rejection != nil {
		return Proposal{}, errors.New(rejection.Error.SafeMessage)
	}
	arguments, err := f.tool.Normalize(checked)
	if err != nil {
		return Proposal{}, err
	}
	p := Proposal{Arguments: arguments, Changes: f.changes(contract.Fields(arguments))}
	if len(p.Changes) == 0 {
		return Proposal{}, errors.New("the edit changes nothing")
	}
	return p, nil
}

// Between lists what an edit changed. The contract can be zero, and money is then in minor units.
func Between(tool contract.Contract, before, after json.RawMessage) []Change {
	edited := contract.Fields(after)
	return formOf(tool, before, edited).changes(edited)
}

func (f Form) changes(after map[string]json.RawMessage) (changes []Change) {
	for _, field := range f.Fields {
		changes = append(changes, Change{field.Label, f.show(field, f.original), f.show(field, after)})
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before == c.After })
}

func (f Form) show(field Field, arguments map[string]json.RawMessage) string {
	value := arguments[field.name]
	minor, err := strconv.ParseInt(string(value), 10, 64)
	switch {
	case value == nil:
		return "(left out)"
	case field.kind == asMoney && err == nil:
		return money.Format(minor, f.currency(arguments))
	default:
		return readable(value)
	}
}
