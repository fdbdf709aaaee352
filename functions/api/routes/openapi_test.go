package routes_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"interlock/functions/api/routes"
	"interlock/internal/cli/demo"
	"interlock/internal/cli/openapi"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
)

// The rig also holds every request and response in every test to the document.
func TestThePublishedOpenAPIFileHasExactlyTheRoutes(t *testing.T) {
	t.Parallel()
	file := testkit.Decode[openapi.Document](t, testkit.Read(t, "../../../docs/openapi.json"))
	if want := testkit.Decode[openapi.Document](t, []byte(testkit.Encode(t, openapi.Describe()))); !reflect.DeepEqual(file, want) {
		t.Error("docs/openapi.json is out of date; run make generate")
	}
	r := rig.New(t, rig.Config{})
	var described []string
	for path, methods := range file.Paths {
		for method, operation := range methods {
			pattern := strings.ToUpper(method) + " " + path
			described = append(described, pattern)
			refused := strings.Contains(r.Call(demo.Customer(), strings.Replace(pattern, "{id}", "x", 1), "", "").Body.String(), "not_an_operator")
			if refused != strings.Contains(operation.Description, actor.OperatorRole) {
				t.Errorf("%s: the file and the handler differ on whether it needs an operator", pattern)
			}
		}
	}
	if served := routes.Patterns(); !slices.Equal(slices.Sorted(slices.Values(described)), slices.Sorted(slices.Values(served))) {
		t.Errorf("the file has %q, and the handlers are %q", described, served)
	}
}
