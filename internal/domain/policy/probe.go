package policy

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"interlock/internal/domain/origin"
)

// Probe returns the permits under which an argument can have a value that a third party chose, whatever the rest of the call is.
// A test that weighs the value against something else counts as a check of it, and so does a test of a fact about a resource.
func (p *Policy) Probe(tool, argument string, value json.RawMessage) []Permit {
	c := p.tools[tool]
	arguments, _ := json.Marshal(map[string]json.RawMessage{argument: value}) // A value that is not JSON is left out.
	entities, request, _ := p.translate(Question{Tool: tool, Arguments: arguments, Trace: origin.Trace{Original: []string{argument}}})

	chosen := []string{"context.arguments." + argument, "context.origin." + argument, "context.read_untrusted"}
	if slices.Contains(c.FreeText(), argument) {
		chosen = append(chosen, "context.text")
	}
	isResource := c.Effect != nil && c.Effect.ResourceField == argument
	if isResource {
		chosen = append(chosen, "resource")
	}
	return p.permits(tool, func(test ast.IsNode, outcome bool) int64 {
		paths := slices.DeleteFunc(pathsIn(test), func(path string) bool { return path == "action" })
		others := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return under(path, chosen...) })
		switch {
		case len(others) == 0:
			return evaluated(test, outcome, envOf(entities, request))
		case len(others) < len(paths), isResource && tiesToCaller(test, others):
			return never
		default:
			return Unbounded
		}
	})
}

// tiesToCaller is for a fact that is compared with the caller, or that is a yes or a no.
func tiesToCaller(test ast.IsNode, paths []string) bool {
	reads := func(root string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return under(path, root) })
	}
	return reads("context.facts") && (reads("principal") || dotted(test) != "")
}

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(path+".", root+".") })
}
