package policy

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/origin"
	"interlock/shared/strict"
)

func (p *Policy) translate(q Question) (cedar.EntityMap, cedar.Request, error) {
	tool, known := p.tools[q.Tool]
	arguments, argumentsErr := decode(q.Arguments)
	facts, factsErr := decode(q.Facts)
	if !known || argumentsErr != nil || factsErr != nil {
		return nil, cedar.Request{}, errors.New("the tool is not the agent's, or its arguments or facts are not an object")
	}
	input := tool.Input.Document()
	origins, counts := cedar.RecordMap{}, cedar.RecordMap{}
	for name, field := range input.Properties {
		if from := q.Origins[name]; arguments[name] != nil || !optional(input, name) {
			origins[cedar.String(name)] = cedar.NewRecord(cedar.RecordMap{
				"user": cedar.Boolean(from == origin.User), "trusted": cedar.Boolean(from == origin.User || from == origin.Trusted),
			})
		}
		if contract.KindOf(field) == "array" {
			members, _ := arguments[name].([]any)
			counts[cedar.String(name)] = cedar.Long(len(members))
		}
	}
	user := principal(q.Actor)
	return cedar.EntityMap{user.UID: user}, cedar.Request{
		Principal: user.UID,
		Action:    action(q.Tool),
		Resource:  cedar.NewEntityUID(resourceType, cedar.String(tool.Resource(q.Arguments))),
		Context: cedar.NewRecord(cedar.RecordMap{
			"arguments": valueOf(arguments, input), "facts": valueOf(facts, factsOf(tool)),
			"origin": cedar.NewRecord(origins), "count": cedar.NewRecord(counts),
			"now": cedar.NewDatetime(q.Now), "requested_at": cedar.NewDatetime(q.RequestedAt),
		}),
	}, nil
}

func principal(caller actor.Actor) cedar.Entity {
	var roles []cedar.EntityUID
	for _, role := range caller.Roles {
		roles = append(roles, cedar.NewEntityUID(roleType, cedar.String(role)))
	}
	attributes := cedar.RecordMap{}
	for name, value := range caller.Attributes {
		attributes[cedar.String(name)] = cedar.String(value)
	}
	return cedar.Entity{
		UID:        cedar.NewEntityUID(userType, cedar.String(caller.ID)),
		Parents:    cedar.NewEntityUIDSet(roles...),
		Attributes: cedar.NewRecord(cedar.RecordMap{"tenant": cedar.String(caller.Tenant), "attributes": cedar.NewRecord(attributes)}),
	}
}

// decode is not Cedar's own decoder, which would let a model forge an entity with an "__entity" key.
func decode(raw json.RawMessage) (object map[string]any, err error) {
	if len(raw) > 0 {
		err = strict.KeepNumbers(raw, &object)
	}
	return object, err
}

// valueOf returns nil for null, which Cedar lacks.
func valueOf(decoded any, schema *jsonschema.Schema) cedar.Value {
	if schema == nil {
		schema = &jsonschema.Schema{}
	}
	switch v := decoded.(type) {
	case bool:
		return cedar.Boolean(v)
	case string:
		return cedar.String(v)
	case json.Number:
		return numberOf(v, contract.KindOf(schema))
	case map[string]any:
		fields := cedar.RecordMap{}
		for name, field := range v {
			if value := valueOf(field, schema.Properties[name]); value != nil {
				fields[cedar.String(name)] = value
			}
		}
		return cedar.NewRecord(fields)
	}
	list, isList := decoded.([]any)
	if !isList && contract.KindOf(schema) != "array" {
		return nil
	}
	var members []cedar.Value
	for _, member := range list {
		if value := valueOf(member, schema.Items); value != nil {
			members = append(members, value)
		}
	}
	return cedar.NewSet(members...)
}

// numberOf makes a string of a number that Cedar cannot hold, so that comparing it fails rather than misleads.
func numberOf(n json.Number, kind string) cedar.Value {
	if long, err := n.Int64(); err == nil && kind != "number" {
		return cedar.Long(long)
	}
	digits := n.String()
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if decimal, err := types.ParseDecimal(digits); err == nil {
		return decimal
	}
	return cedar.String(n)
}
