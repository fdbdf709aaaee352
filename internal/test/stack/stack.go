// Package stack reads template.yaml, for the tests that hold the code to it.
package stack

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"interlock/internal/test/testkit"
)

// Template is the parts of the template that tests look at. An intrinsic
// function, such as !Ref Queue, reads as its argument.
type Template struct {
	Resources map[string]Resource `yaml:"Resources"`
}

// Raw is a resource's properties as JSON text.
type Raw = json.RawMessage

// Resource is one resource.
type Resource struct {
	Type           string `yaml:"Type"`
	Condition      string `yaml:"Condition"`
	DependsOn      any    `yaml:"DependsOn"`
	DeletionPolicy string `yaml:"DeletionPolicy"`
	Properties     any    `yaml:"Properties"`
}

// Function is an AWS::Serverless::Function.
type Function struct {
	FunctionName, RecursiveLoop, Role string
	Timeout                           int
	Events                            map[string]struct {
		Type       string
		Properties struct {
			FunctionResponseTypes []string
		}
	}
}

// Load reads the template at path.
func Load(t testing.TB, path string) Template {
	var template Template
	testkit.Must(t, yaml.Unmarshal(regexp.MustCompile(`![A-Z]\w+`).ReplaceAll(testkit.Read(t, path), nil), &template))
	return template
}

// Of returns the logical IDs of the resources of a type, in order.
func (template Template) Of(kind string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(template.Resources)), func(id string) bool { return template.Resources[id].Type != kind })
}

// Statements returns, as JSON text, each statement of a function's role, whatever its condition.
func (template Template) Statements(t testing.TB, function string) []string {
	role := strings.TrimSuffix(Properties[Function](t, template, function).Role, ".Arn")
	policies := Properties[struct{ Policies Raw }](t, template, role).Policies
	return regexp.MustCompile(`\{"Action".*?"Resource":(".*?"|\[.*?\])\}`).FindAllString(string(policies), -1)
}

// FunctionID is the logical ID of the function in a folder, by which the Makefile finds that folder again.
func FunctionID(folder string) (id string) {
	for word := range strings.SplitSeq(folder, "-") {
		id += strings.ToUpper(word[:1]) + word[1:]
	}
	return id + "Function"
}

// Properties decodes a resource's properties.
func Properties[T any](t testing.TB, template Template, logicalID string) T {
	t.Helper()
	resource, ok := template.Resources[logicalID]
	if !ok {
		t.Fatalf("the template has no %s", logicalID)
	}
	return testkit.Decode[T](t, []byte(testkit.Encode(t, resource.Properties)))
}
