// Package openapi describes the API in OpenAPI 3.1, from its table of routes.
package openapi

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/swaggest/jsonschema-go"
	"github.com/swaggest/openapi-go"
	"github.com/swaggest/openapi-go/openapi31"

	"interlock/internal/base/route"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/run"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// Describe returns the document that docs/openapi.json holds.
func Describe() (*openapi31.Spec, error) {
	reflector := openapi31.NewReflector()
	describeTypes(reflector.JSONSchemaReflector())
	spec := reflector.SpecEns()
	spec.Info.WithTitle("Interlock").WithVersion("1").WithDescription("api.md explains these routes. A response may gain fields.")
	spec.WithServers(openapi31.Server{URL: "http://127.0.0.1:8080", Description: new("interlock dev. A stack's is its ApiUrl or its IamApiUrl.")})
	spec.SetHTTPBearerTokenSecurity("jwt", "JWT", "An end user's token.")
	spec.SetAPIKeySecurity("iam", "Authorization", openapi.InHeader, "Signature Version 4, for the service execute-api.")
	spec.SetAPIKeySecurity("actor", api.ActorHeader, openapi.InHeader, "The caller as JSON. Alone, only interlock dev takes it.")
	spec.Security = []map[string][]string{{"jwt": {}}, {"iam": {}}, {"iam": {}, "actor": {}}, {"actor": {}}}
	for _, op := range route.Operations[api.Routes]() {
		if err := add(reflector, op); err != nil {
			return nil, fmt.Errorf("describing %s: %w", op.Name, err)
		}
	}
	return spec, nil
}

func add(reflector *openapi31.Reflector, op route.Operation) error {
	described, err := reflector.NewOperationContext(op.Method, op.Path)
	if err != nil {
		return err
	}
	described.SetID(strings.ToLower(op.Name[:1]) + op.Name[1:])
	described.SetSummary(op.Summary)
	if op.ForOperators {
		described.SetDescription("Needs the role " + actor.OperatorRole + ".")
	}
	described.AddReqStructure(reflect.Zero(op.In).Interface())
	if body, has := op.In.FieldByName("Body"); has {
		described.AddReqStructure(reflect.Zero(body.Type).Interface(), openapi.WithCustomize(func(c openapi.ContentOrReference) {
			c.(*openapi31.RequestBodyOrReference).RequestBody.WithRequired(true)
		}))
	}
	for _, status := range op.Statuses {
		if op.Out == reflect.TypeFor[api.Stream]() {
			described.AddRespStructure("", openapi.WithContentType("text/event-stream"))
			continue
		}
		described.AddRespStructure(reflect.Zero(op.Out).Interface(), openapi.WithHTTPStatus(status))
	}
	described.AddRespStructure(fault.Error{}, func(c *openapi.ContentUnit) { c.IsDefault, c.Description = true, "An error." })
	return reflector.AddOperation(described)
}

// describeTypes has the schemas say what encoding/json does: a field is always sent unless its tag lets it be left out.
func describeTypes(r *jsonschema.Reflector) {
	r.AddTypeMapping(json.RawMessage{}, anyJSON{})
	r.AddTypeMapping(attachment.Content{}, base64Text{})
	r.InlineDefinition(anyJSON{})
	r.InlineDefinition(base64Text{})
	r.DefaultOptions = append(r.DefaultOptions,
		jsonschema.InterceptDefName(func(t reflect.Type, _ string) string { return nameOf(t) }),
		jsonschema.InterceptProp(func(p jsonschema.InterceptPropParams) error {
			tag, inJSON := p.Field.Tag.Lookup("json")
			if !p.Processed || !inJSON || strings.Contains(tag, ",omit") {
				return nil
			}
			p.ParentSchema.Required = append(p.ParentSchema.Required, p.Name)
			if p.Field.Type.Kind() == reflect.Pointer && p.PropertySchema.Ref != nil {
				*p.PropertySchema = jsonschema.Schema{AnyOf: []jsonschema.SchemaOrBool{new(*p.PropertySchema).ToSchemaOrBool(), jsonschema.Null.ToSchemaOrBool()}}
			}
			return nil
		}),
		jsonschema.InterceptSchema(func(p jsonschema.InterceptSchemaParams) (stop bool, _ error) {
			switch p.Value.Type() {
			case reflect.TypeFor[run.Status]():
				p.Schema.Enum = values(run.Statuses())
			case reflect.TypeFor[run.Reason]():
				p.Schema.Enum = values(run.Reasons())
			}
			return false, nil
		}),
	)
}

type anyJSON struct{}

func (anyJSON) JSONSchema() (jsonschema.Schema, error) {
	return jsonschema.Schema{Description: new("Any JSON.")}, nil
}

type base64Text struct{}

func (base64Text) JSONSchema() (jsonschema.Schema, error) {
	return jsonschema.Schema{Type: new(jsonschema.String.Type()), Description: new("Base64.")}, nil
}

func values[T ~string](names []T) (all []any) {
	for _, name := range names {
		all = append(all, string(name))
	}
	return all
}

var qualifier = regexp.MustCompile(`[\w/]*/|[.\[\]]`)

// nameOf names run.View RunView, and api.RunPage RunPage.
func nameOf(t reflect.Type) (name string) {
	for _, word := range qualifier.Split(t.String(), -1) {
		if !slices.Contains([]string{"", "api", "views", "pause"}, word) {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return name
}
