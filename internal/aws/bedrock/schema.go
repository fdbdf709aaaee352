package bedrock

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxInlinedBytes stops a schema whose definitions use each other many times from growing without end.
const maxInlinedBytes = 64 << 10

// inline writes a schema's definitions out where they are used, and keeps the order of its fields. A reference that
// would recur keeps only its type. That loosens only what the model is shown: its input is still held to the whole schema.
func inline(schema json.RawMessage, bareRoot bool) json.RawMessage {
	in := &inliner{root: schema, room: maxInlinedBytes}
	fields := in.expand(schema, []string{"#"})
	if bareRoot {
		fields = slices.DeleteFunc(fields, func(m member) bool { return m.name != "type" && m.name != "properties" && m.name != "required" })
	}
	return objectOf(fields)
}

type inliner struct {
	root json.RawMessage
	room int
}

type member struct {
	name  string
	value json.RawMessage
}

// expand returns a schema's keywords. open has the references that it is inside.
func (in *inliner) expand(schema json.RawMessage, open []string) (fields []member) {
	var ref string
	for _, field := range membersOf(schema) {
		switch field.name {
		case "$ref":
			_ = json.Unmarshal(field.value, &ref) // The schema has been compiled, so it is a string.
			continue
		case "$defs", "definitions", "$schema", "$id", "$anchor", "discriminator":
			continue
		case "properties", "patternProperties", "dependentSchemas":
			named := membersOf(field.value)
			for i := range named {
				named[i].value = in.schemas(named[i].value, open)
			}
			field.value = objectOf(named)
		case "items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties",
			"allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			field.value = in.schemas(field.value, open)
		}
		fields = append(fields, field)
	}
	for _, field := range in.referred(ref, open) {
		if !slices.ContainsFunc(fields, func(own member) bool { return own.name == field.name }) {
			fields = append(fields, field)
		}
	}
	return fields
}

func (in *inliner) referred(ref string, open []string) []member {
	if ref != "#" && !strings.HasPrefix(ref, "#/") {
		return nil
	}
	if in.room < 0 {
		return nil
	}
	target := in.at(ref)
	in.room -= len(target) + len(ref)
	if slices.Contains(open, ref) {
		return slices.DeleteFunc(membersOf(target), func(m member) bool { return m.name != "type" })
	}
	return in.expand(target, append(slices.Clip(open), ref))
}

// schemas expands a schema or a list of them.
func (in *inliner) schemas(value json.RawMessage, open []string) json.RawMessage {
	switch jsontext.Value(value).Kind() {
	case '{':
		return objectOf(in.expand(value, open))
	case '[':
		var items [][]byte
		for _, item := range membersOf(value) {
			items = append(items, in.schemas(item.value, open))
		}
		return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
	default:
		return value
	}
}

// at returns what a reference points to, or nil.
func (in *inliner) at(ref string) json.RawMessage {
	pointer, _ := url.PathUnescape(ref[1:]) // The schema has been compiled, so it is well formed.
	value := in.root
	for name := range jsontext.Pointer(pointer).Tokens() {
		members := membersOf(value)
		i := slices.IndexFunc(members, func(m member) bool { return m.name == name })
		if i < 0 {
			return nil
		}
		value = members[i].value
	}
	return value
}

// membersOf returns an object's members in order, or a list's items under their indexes.
func membersOf(value json.RawMessage) (members []member) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	opening, _ := decoder.Token() // Any other value has no members.
	for (opening == json.Delim('{') || opening == json.Delim('[')) && decoder.More() {
		m := member{name: strconv.Itoa(len(members))}
		if opening == json.Delim('{') {
			key, _ := decoder.Token() // If this fails, so does the next read.
			m.name, _ = key.(string)
		}
		if decoder.Decode(&m.value) != nil {
			break
		}
		members = append(members, m)
	}
	return members
}

func objectOf(members []member) json.RawMessage {
	pairs := make([][]byte, len(members))
	for i, m := range members {
		name, _ := json.Marshal(m.name) // Strings always encode.
		pairs[i] = slices.Concat(name, []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(pairs, []byte(",")), []byte("}"))
}
