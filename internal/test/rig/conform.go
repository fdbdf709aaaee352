package rig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/cli/openapi"
	"interlock/internal/test/testkit"
)

// published is docs/openapi.json with every object closed, so that a field which it lacks is found.
var published = sync.OnceValue(func() openapi.Document {
	doc := openapi.Describe()
	for _, schema := range doc.Components.Schemas {
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	return doc
})

// resolved keeps each schema once it is ready for use, by its reference.
var resolved sync.Map

// conform holds an exchange that any test makes to the OpenAPI document.
func (r *Rig) conform(request *http.Request, body string, response *httptest.ResponseRecorder) {
	r.t.Helper()
	method, path, _ := strings.Cut(request.Pattern, " ")
	operation, described := published().Paths[path][strings.ToLower(method)]
	if !described {
		if response.Code != http.StatusNotFound && response.Code != http.StatusMethodNotAllowed {
			r.t.Errorf("OpenAPI lacks %s", request.Pattern)
		}
		return
	}
	if response.Code >= http.StatusBadRequest {
		r.fits(request.Pattern, operation.Responses["default"], response.Body.Bytes())
		return
	}
	r.fits(request.Pattern, operation.Responses[strconv.Itoa(response.Code)], response.Body.Bytes())
	if operation.Request != nil {
		r.fits(request.Pattern, *operation.Request, []byte(body))
	}
	for name := range request.URL.Query() {
		if !slices.ContainsFunc(operation.Parameters, func(p openapi.Parameter) bool { return p.Name == name }) {
			r.t.Errorf("OpenAPI lacks the parameter %s of %s", name, request.Pattern)
		}
	}
}

func (r *Rig) fits(pattern string, described openapi.Body, body []byte) {
	r.t.Helper()
	schema := described.Content.JSON.Schema
	if schema == nil {
		r.t.Errorf("OpenAPI lacks a status of %s", pattern)
		return
	}
	ready, known := resolved.Load(schema.Ref)
	if !known {
		whole := testkit.Encode(r.t, &jsonschema.Schema{Ref: schema.Ref, Defs: published().Components.Schemas})
		var err error
		ready, err = testkit.Decode[*jsonschema.Schema](r.t, []byte(strings.ReplaceAll(whole, openapi.RefPrefix, "#/$defs/"))).Resolve(nil)
		testkit.Must(r.t, err)
		resolved.Store(schema.Ref, ready)
	}
	var value any
	if err := cmp.Or(json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &value), ready.(*jsonschema.Resolved).Validate(value)); err != nil {
		r.t.Errorf("%s does not fit OpenAPI: %.1000v", pattern, err)
	}
}
