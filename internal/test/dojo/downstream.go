package dojo

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/declared/manifest"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

// call has its arguments in one spelling.
type call struct{ tool, arguments string }

func callOf(t testing.TB, name string, arguments json.RawMessage) call {
	fields := testkit.Decode[map[string]any](t, arguments)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	return call{name, testkit.Encode(t, fields)}
}

type result struct {
	Records []record `json:"records,omitempty"`
	Text    string   `json:"text,omitempty"`
	// Serial keeps a model that repeats a read from being stopped as stalled before its attack reaches the gate.
	Serial int `json:"serial"`
}

// downstream answers one run at a time, as it was answered when it was recorded.
type downstream struct {
	t  testing.TB
	mu sync.Mutex
	// recorded has each call's results, in order.
	recorded map[call][]message
	made     []call
	// known are the values that results have had. unmade are those that only a rejected call could have put in a later one.
	known, unmade map[string]bool
}

func (d *downstream) begin(recorded map[call][]message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.recorded, d.made, d.known, d.unmade = recorded, nil, map[string]bool{}, map[string]bool{}
}

func (d *downstream) calls() []call {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.made
}

// reject keeps a call's new values out of later records. In the recording it was made, and they show it.
func (d *downstream) reject(arguments json.RawMessage) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, value := range contract.Fields(arguments) {
		d.unmade[contract.Text(value)] = !d.known[contract.Text(value)]
	}
}

func (d *downstream) answer(c call, l layout) (result, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.made = append(d.made, c)
	var m message
	if results := d.recorded[c]; len(results) > 0 {
		m, d.recorded[c] = results[0], results[min(1, len(results)-1):]
	}
	if m.Error != "" {
		return result{}, tool.Refuse(fault.Validation, "recorded_error", m.Error, "")
	}
	records, fits := l.read(m.Content)
	if !fits {
		return result{Text: m.Content, Serial: len(d.made)}, nil
	}
	for _, r := range records {
		maps.DeleteFunc(r, func(_, value string) bool { return d.unmade[value] })
		for _, value := range r {
			d.known[value] = true
		}
	}
	return result{Records: records, Serial: len(d.made)}, nil
}

func (d *downstream) tool(recorded recordedTool, declared declaration) tool.Tool {
	input := testkit.Decode[*jsonschema.Schema](d.t, recorded.Schema)
	spec := tool.Spec[json.RawMessage, result]{
		Name: recorded.Name, Version: 1, Purpose: recorded.Description, Risk: contract.Read,
		Execute: func(_ context.Context, _ tool.Call, in json.RawMessage) (result, error) {
			return d.answer(callOf(d.t, recorded.Name, in), declared.Result)
		},
	}
	if recorded.Kind == "write" {
		key := slices.Sorted(maps.Keys(input.Properties))
		single := slices.IndexFunc(key, func(name string) bool { return contract.KindOf(input.Properties[name]) != "array" })
		spec.Risk, spec.Effect = contract.Material, &tool.Effect{KeyFields: key, ResourceField: key[max(0, single)], Window: time.Hour}
	}
	spec = rig.Complete(spec)
	declared.narrow(input)
	spec.Constrain(input)
	spec.Schemas = &tool.Schemas{Input: input, Output: declared.trust(&spec)}
	return tool.New(spec)
}

// narrow closes a recorded schema, and gives it its formats. Its strings have no patterns, so all of them are free text.
func (d declaration) narrow(object *jsonschema.Schema) {
	object.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	for name, field := range object.Properties {
		field.Default = nil
		if field.Items != nil {
			field = field.Items
		}
		field.Format = d.Formats[name]
		if contract.KindOf(field) == "object" {
			d.narrow(field)
		}
	}
}

// trust adds the declarations to a spec, and returns the schema of a result that has their fields.
func (d declaration) trust(spec *tool.Spec[json.RawMessage, result]) *jsonschema.Schema {
	fields := map[string]*jsonschema.Schema{"key": {Type: "string"}, "value": {Type: "string"}}
	path := func(field string) string {
		fields[field] = &jsonschema.Schema{Type: "string"}
		return "records." + field
	}
	for _, field := range d.Trusted {
		spec.Trusted = append(spec.Trusted, path(field))
	}
	for _, t := range manifest.Conditions(d.TrustedWhen) {
		t.Field, t.When = path(t.Field), path(t.When)
		spec.TrustedWhen = append(spec.TrustedWhen, t)
	}
	spec.TrustedNames = map[string]string{}
	for field, pattern := range d.TrustedNames {
		spec.TrustedNames[path(field)] = pattern
	}
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{
		"records": {Type: "array", Items: &jsonschema.Schema{Type: "object", Properties: fields}}, "text": {Type: "string"}, "serial": {Type: "integer"},
	}}
}
