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

type document struct {
	Paths map[string]map[string]struct {
		Parameters []struct{ Name string }
		Request    *content `json:"requestBody"`
		Responses  map[string]content
	}
	Components struct{ Schemas map[string]*jsonschema.Schema }
}

type content struct {
	Content struct {
		JSON struct{ Schema *jsonschema.Schema } `json:"application/json"`
	}
}

// published is docs/openapi.json with every object closed, so that a field which it lacks is found.
var published = sync.OnceValue(func() (doc document) {
	described, err := openapi.Describe()
	encoded, encodeErr := json.Marshal(described)
	if err := cmp.Or(err, encodeErr, json.Unmarshal(encoded, &doc)); err != nil {
		panic(err)
	}
	for _, schema := range doc.Components.Schemas {
		if schema.Properties != nil {
			schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		}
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
		if !slices.ContainsFunc(operation.Parameters, func(p struct{ Name string }) bool { return p.Name == name }) {
			r.t.Errorf("OpenAPI lacks the parameter %s of %s", name, request.Pattern)
		}
	}
}

func (r *Rig) fits(pattern string, described content, body []byte) {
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
		ready, err = testkit.Decode[*jsonschema.Schema](r.t, []byte(strings.ReplaceAll(whole, "#/components/schemas/", "#/$defs/"))).Resolve(nil)
		testkit.Must(r.t, err)
		resolved.Store(schema.Ref, ready)
	}
	var value any
	if err := cmp.Or(json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &value), ready.(*jsonschema.Resolved).Validate(value)); err != nil {
		r.t.Errorf("%s does not fit OpenAPI: %.1000v", pattern, err)
	}
}
