// Package openapi describes the API in OpenAPI 3.1, from the Go types that its handlers send.
package openapi

import (
	"cmp"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/aws/gateway"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// Document is the parts of the format that are used.
type Document struct {
	OpenAPI    string                          `json:"openapi"`
	Info       map[string]string               `json:"info"`
	Servers    []map[string]string             `json:"servers"`
	Security   []map[string][]string           `json:"security"`
	Paths      map[string]map[string]Operation `json:"paths"`
	Components struct {
		SecuritySchemes map[string]map[string]string  `json:"securitySchemes"`
		Schemas         map[string]*jsonschema.Schema `json:"schemas"`
	} `json:"components"`
}

// Operation is one method of a path.
type Operation struct {
	ID          string          `json:"operationId"`
	Summary     string          `json:"summary"`
	Description string          `json:"description,omitempty"`
	Parameters  []Parameter     `json:"parameters,omitempty"`
	Request     *Body           `json:"requestBody,omitempty"`
	Responses   map[string]Body `json:"responses"`
}

// Parameter is in the path, the query or a header.
type Parameter struct {
	Name     string             `json:"name"`
	In       string             `json:"in"`
	Required bool               `json:"required,omitempty"`
	Schema   *jsonschema.Schema `json:"schema"`
}

// Body is a request's or a response's.
type Body struct {
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
	Content     struct {
		JSON struct {
			Schema *jsonschema.Schema `json:"schema"`
		} `json:"application/json"`
	} `json:"content"`
}

// Describe returns the document that docs/openapi.json holds.
func Describe() Document {
	doc, named := Document{
		OpenAPI:  "3.1.0",
		Info:     map[string]string{"title": "Interlock", "version": "1", "description": "api.md explains these routes. A response may gain fields."},
		Servers:  []map[string]string{{"url": "http://127.0.0.1:8080", "description": "interlock dev. A stack's is its ApiUrl or its IamApiUrl."}},
		Security: []map[string][]string{{"jwt": {}}, {"iam": {}}, {"iam": {}, "actor": {}}, {"actor": {}}},
		Paths:    map[string]map[string]Operation{},
	}, schemas{}
	doc.Components.Schemas, doc.Components.SecuritySchemes = named, map[string]map[string]string{
		"jwt":   {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"},
		"iam":   {"type": "apiKey", "in": "header", "name": "Authorization", "description": "Signature Version 4, for the service execute-api."},
		"actor": {"type": "apiKey", "in": "header", "name": gateway.ActorHeader, "description": "The caller as JSON. Alone, only interlock dev takes it."},
	}
	for _, op := range operations() {
		method, path, _ := strings.Cut(op.pattern, " ")
		if doc.Paths[path] == nil {
			doc.Paths[path] = map[string]Operation{}
		}
		doc.Paths[path][strings.ToLower(method)] = op.describe(named)
	}
	return doc
}

func (op operation) describe(named schemas) Operation {
	body := func(description string, value any) (b Body) {
		b.Description, b.Content.JSON.Schema = description, named.of(reflect.TypeOf(value))
		return b
	}
	described := Operation{ID: op.id, Summary: op.summary, Parameters: op.parameters(), Responses: map[string]Body{"default": body("An error.", fault.Error{})}}
	if op.operator {
		described.Description = "Needs the role " + actor.OperatorRole + "."
	}
	if op.request != nil {
		described.Request = new(body("", op.request))
		described.Request.Required = true
	}
	if op.statuses == nil {
		op.statuses = []int{http.StatusOK}
	}
	for _, status := range op.statuses {
		described.Responses[strconv.Itoa(status)] = body(http.StatusText(status), op.response)
	}
	return described
}

func (op operation) parameters() (all []Parameter) {
	text, instant := &jsonschema.Schema{Type: "string"}, &jsonschema.Schema{Type: "string", Format: "date-time"}
	if strings.Contains(op.pattern, "{id}") {
		all = append(all, Parameter{"id", "path", true, text})
	}
	if op.keyed {
		all = append(all, Parameter{"Idempotency-Key", "header", true, text})
	}
	typed := map[string]*jsonschema.Schema{"limit": {Type: "integer", Minimum: new(1.0), Maximum: new(200.0)}, "since": instant, "until": instant}
	for _, name := range op.query {
		all = append(all, Parameter{name, "query", false, cmp.Or(typed[name], text)})
	}
	return all
}
