// Package edit turns what an approver types into a call's new arguments. The console and Slack
// both use it, so an amount is read, and shown before it is sent, in one way.
package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/money"
)

type kind int

const (
	asJSON kind = iota
	asText
	asMoney
)

// Field is one argument, as it is typed.
type Field struct {
	Label, Hint string
	// Initial is empty for an optional argument that the call left out.
	Initial string

	name string
	kind kind
}

// Form has a field for each argument that a call has or could have.
type Form struct {
	Fields []Field

	tool     contract.Contract
	original map[string]json.RawMessage
}

// New returns the form for an approval, or why it can have none.
func New(tools contract.Catalog, a run.Approval) (Form, error) {
	tool, known := tools[a.Tool]
	switch {
	case a.Kind == run.AboutOutcome || tool.IsCompensation():
		return Form{}, errors.New("this can be answered, but not edited")
	case !known:
		return Form{}, fmt.Errorf("the contract of %s is not known here, and so neither are its units; use interlock approvals edit", a.Tool)
	}
	f := formOf(tool, a.Arguments, tool.Input.Document().Properties)
	if len(f.Fields) == 0 {
		return Form{}, errors.New("this has no arguments to edit")
	}
	return f, nil
}

// formOf has a field for each argument of a call, and for each of some others.
func formOf[T any](tool contract.Contract, arguments json.RawMessage, others map[string]T) Form {
	f := Form{tool: tool, original: contract.Fields(arguments)}
	names := slices.AppendSeq(slices.Collect(maps.Keys(f.original)), maps.Keys(others))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		f.Fields = append(f.Fields, f.field(name))
	}
	return f
}

func (f Form) field(name string) Field {
	// The name is escaped, since a tool that takes any argument would let a model choose it.
	field := Field{Label: strings.Trim(strconv.Quote(name), `"`), name: name}
	value := f.original[name]
	minor, err := strconv.ParseInt(string(value), 10, 64)
	switch effect := f.tool.Effect; {
	case effect != nil && effect.CurrencyField != "" && name == effect.AmountField && err == nil:
		currency := f.currency(f.original)
		field.Label, field.kind, field.Initial = "Amount", asMoney, money.Number(minor, currency)
		field.Hint = fmt.Sprintf("In ordinary units: %s is %s.", field.Initial, money.Format(minor, currency))
	case strings.HasPrefix(string(value), `"`), value == nil && f.tool.Input != nil && contract.KindOf(f.tool.Input.Document().Properties[name]) == "string":
		field.kind, field.Initial = asText, contract.Text(value)
	default:
		field.Initial = readable(value)
	}
	return field
}

func (f Form) currency(arguments map[string]json.RawMessage) string {
	return contract.Text(arguments[f.tool.Effect.CurrencyField])
}

// readable is JSON with <, > and & as themselves.
func readable(value json.RawMessage) string {
	text, _ := jsontext.AppendFormat(nil, value, jsontext.AllowInvalidUTF8(true)) // It is JSON, or else absent.
	return string(text)
}
