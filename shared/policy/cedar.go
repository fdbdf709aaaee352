package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

const actionType = "Action"

var position = regexp.MustCompile(`(?s):(\d+):\d+:? (.*)`)

// locate moves the line that Cedar mentions to the front of its error.
func locate(file string, err error) error {
	if match := position.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf("%s:%s: not valid Cedar: %s", file, match[1], match[2])
	}
	return fmt.Errorf("%s:1: %w", file, err)
}

// actionsOf returns the actions that a rule's scope names.
func actionsOf(rule *cedar.Policy) []cedar.EntityUID {
	switch scope := rule.AST().Action.(type) {
	case ast.ScopeTypeEq:
		return []cedar.EntityUID{scope.Entity}
	case ast.ScopeTypeIn:
		return []cedar.EntityUID{scope.Entity}
	case ast.ScopeTypeInSet:
		return scope.Entities
	default:
		return nil
	}
}

func translate(q Question) (cedar.EntityMap, cedar.Request, error) {
	var roles []cedar.EntityUID
	for _, role := range q.Actor.Roles {
		roles = append(roles, cedar.NewEntityUID("Role", cedar.String(role)))
	}
	attributes := cedar.RecordMap{}
	for name, value := range q.Actor.Attributes {
		attributes[cedar.String(name)] = cedar.String(value)
	}
	user := cedar.Entity{
		UID:        cedar.NewEntityUID("User", cedar.String(q.Actor.ID)),
		Parents:    cedar.NewEntityUIDSet(roles...),
		Attributes: cedar.NewRecord(cedar.RecordMap{"tenant": cedar.String(q.Actor.Tenant), "attributes": cedar.NewRecord(attributes)}),
	}
	arguments, argumentsErr := fromJSON(q.Arguments)
	facts, factsErr := fromJSON(q.Facts)
	return cedar.EntityMap{user.UID: user}, cedar.Request{
		Principal: user.UID,
		Action:    cedar.NewEntityUID(actionType, cedar.String(q.Tool)),
		Resource:  cedar.NewEntityUID("Resource", cedar.String(q.Resource)),
		Context:   cedar.NewRecord(cedar.RecordMap{"arguments": arguments, "facts": facts}),
	}, errors.Join(argumentsErr, factsErr)
}

// fromJSON does not use Cedar's own decoder, which would let a model forge an
// entity with an "__entity" key.
func fromJSON(raw json.RawMessage) (cedar.Value, error) {
	var object map[string]any
	if len(raw) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		if err := decoder.Decode(&object); err != nil {
			return nil, err
		}
	}
	return valueOf(object), nil
}

// valueOf returns nil for null, which Cedar lacks. A number that Cedar cannot
// hold becomes a string, so that comparing it fails rather than misleads.
func valueOf(decoded any) cedar.Value {
	switch v := decoded.(type) {
	case bool:
		return cedar.Boolean(v)
	case string:
		return cedar.String(v)
	case json.Number:
		if long, err := v.Int64(); err == nil {
			return cedar.Long(long)
		}
		if decimal, err := types.ParseDecimal(v.String()); err == nil {
			return decimal
		}
		return cedar.String(v)
	case []any:
		var members []cedar.Value
		for _, member := range v {
			if member != nil {
				members = append(members, valueOf(member))
			}
		}
		return cedar.NewSet(members...)
	case map[string]any:
		fields := cedar.RecordMap{}
		for name, field := range v {
			if field != nil {
				fields[cedar.String(name)] = valueOf(field)
			}
		}
		return cedar.NewRecord(fields)
	default:
		return nil
	}
}
