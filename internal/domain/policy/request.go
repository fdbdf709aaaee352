package policy

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/strict"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

func (p *Policy) translate(q Question) (cedar.EntityMap, cedar.Request, error) {
	tool, known := p.tools[q.Tool]
	arguments, argumentsErr := decode(q.Arguments)
	facts, factsErr := decode(q.Facts)
	if !known || argumentsErr != nil || factsErr != nil {
		return nil, cedar.Request{}, errors.New("the tool is not the agent's, or its arguments or facts are not an object")
	}
	input := tool.Input.Document()
	origins, text := originsOf(tool, arguments, q.Trace)
	counts := cedar.RecordMap{}
	for name, field := range input.Properties {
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
			"origin": origins, "text": text, "read_untrusted": cedar.Boolean(!q.TrustedOnly), "count": cedar.NewRecord(counts),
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
	if slices.ContainsFunc(members, hasUnknown) {
		return eval.Variable("list")
	}
	return cedar.NewSet(members...)
}

// numberOf goes by a number's value, however it is written. One that Cedar cannot hold is an unknown.
func numberOf(n json.Number, kind string) cedar.Value {
	exact := strict.Exact(n)
	if exact == nil {
		return eval.Variable(cedar.String(n))
	}
	if exact.IsInt() && exact.Num().IsInt64() && kind != "number" {
		return cedar.Long(exact.Num().Int64())
	}
	if places, finite := exact.FloatPrec(); finite && kind != "integer" {
		if decimal, err := types.ParseDecimal(exact.FloatString(max(places, 1))); err == nil {
			return decimal
		}
	}
	return eval.Variable(cedar.String(exact.RatString()))
}

// hasUnknown reports whether a value is or holds an unknown.
func hasUnknown(value cedar.Value) bool {
	if record, ok := value.(cedar.Record); ok {
		return slices.ContainsFunc(slices.Collect(record.Values()), hasUnknown)
	}
	_, unknown := eval.ToVariable(value)
	return unknown
}

func envOf(entities cedar.EntityMap, request cedar.Request) eval.Env {
	return eval.Env{Entities: entities, Principal: request.Principal, Action: request.Action, Resource: request.Resource, Context: request.Context}
}

// undecidedIn returns a test of whether a rule turns on an unknown. Cedar itself would take "==" on one for false.
func undecidedIn(env eval.Env) func(rule) bool {
	unknown := hasUnknown(env.Context)
	return func(r rule) bool {
		if !unknown {
			return false
		}
		rest, possible := eval.PartialPolicy(env, (*ast.Policy)(r.AST()))
		return possible && len(rest.Conditions) > 0
	}
}

// Trial is a rule that is about a call's tool, and what the call gives it to be evaluated on.
type Trial struct {
	*cedar.Policy
	ID        string
	Approvers int
	Env       eval.Env
	// Undecided is set if it turns on a number that Cedar cannot hold.
	Undecided bool
}

// Trials returns those of a call, for someone who wants to know why each rule did or did not match.
func (p *Policy) Trials(q Question) (trials []Trial, err error) {
	entities, request, err := p.translate(q)
	env := envOf(entities, request)
	for _, r := range p.rules {
		if err == nil && slices.Contains(r.tools, q.Tool) {
			trials = append(trials, Trial{Policy: r.Policy, ID: r.id, Approvers: r.approvers, Env: env, Undecided: undecidedIn(env)(r)})
		}
	}
	return trials, err
}
