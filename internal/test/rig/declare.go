package rig

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// Complete fills in what a test's tool has no need to say, and gives its input the widest of bounds.
func Complete[In, Out any](spec tool.Spec[In, Out]) tool.Spec[In, Out] {
	spec.Owner, spec.System, spec.Guidance = "tests", "the test", contract.Guidance{Choosing: "Use it.", Reading: "Read it."}
	spec.Access = contract.Access{Roles: []string{contract.Anyone}, Tenancy: contract.ByCaller, ActsAs: contract.AsService, Resources: "Any."}
	spec.Data = tool.Data{Classification: contract.Public, Retention: 1000 * time.Hour, Residency: "Here.", Network: []string{"none"}}
	if e := spec.Effect; e != nil {
		e.LookUp, e.Undo = "Look.", contract.Undo{By: cmp.Or(e.Undo.By, contract.Never), Note: "It stays."}
	}
	constrain := spec.Constrain
	spec.Constrain = func(input *jsonschema.Schema) {
		if constrain != nil {
			constrain(input)
		}
		widelyBound(input)
	}
	return spec
}

// Tool is a completed spec's tool.
func Tool[In, Out any](spec tool.Spec[In, Out]) tool.Tool { return tool.New(Complete(spec)) }

func widelyBound(schema *jsonschema.Schema) {
	switch contract.KindOf(schema) {
	case "string":
		schema.Pattern = cmp.Or(schema.Pattern, "^")
	case "integer", "number":
		schema.Minimum = cmp.Or(schema.Minimum, new(-math.MaxFloat64))
	case "array":
		schema.MaxItems = cmp.Or(schema.MaxItems, new(math.MaxInt32))
		widelyBound(schema.Items)
	}
	for _, field := range schema.Properties {
		widelyBound(field)
	}
	for _, choice := range schema.AnyOf {
		widelyBound(choice)
	}
}

// Wire points a function's real clients at a downstream. Each setting is NAME=value, in which $URL is replaced, and the last of a name counts.
func Wire(t testing.TB, wiring tool.Wiring, downstream http.Handler, settings ...string) []tool.Tool {
	server := httptest.NewServer(downstream)
	t.Cleanup(server.Close)
	getenv := func(name string) string {
		for _, setting := range slices.Backward(settings) {
			if value, has := strings.CutPrefix(setting, name+"="); has {
				return strings.ReplaceAll(value, "$URL", server.URL)
			}
		}
		return ""
	}
	tools, err := tool.Wire(wiring, tool.Env{
		Getenv: getenv, AWS: testkit.AWS(server.URL), ReadSecret: func(_ context.Context, name string) (string, error) { return getenv(name), nil },
	})
	testkit.Must(t, err)
	return tools
}
