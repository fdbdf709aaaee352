package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"

	"interlock/shared/contract"
)

// vocabulary is every name that an agent's rules may use.
type vocabulary struct {
	schema    *resolved.Schema
	validator *validate.Validator
}

func newVocabulary(tools contract.Catalog, attributes []string) vocabulary {
	declared := resolved.RecordType{}
	for _, name := range attributes {
		declared[cedar.String(name)] = resolved.Attribute{Type: resolved.StringType{}, Optional: true}
	}
	schema := &resolved.Schema{
		Entities: map[cedar.EntityType]resolved.Entity{
			roleType: {Name: roleType}, resourceType: {Name: resourceType},
			userType: {Name: userType, ParentTypes: []cedar.EntityType{roleType}, Shape: resolved.RecordType{
				"tenant": {Type: resolved.StringType{}}, "attributes": {Type: declared},
			}},
		},
		Actions: map[cedar.EntityUID]resolved.Action{},
	}
	for name, tool := range tools {
		schema.Actions[action(name)] = resolved.Action{Entity: cedar.Entity{UID: action(name)}, AppliesTo: &resolved.AppliesTo{
			Principals: []cedar.EntityType{userType}, Resources: []cedar.EntityType{resourceType}, Context: contextType(tool),
		}}
	}
	return vocabulary{schema: schema, validator: validate.New(schema)}
}

// check finds unknown names itself, because to Cedar's validator a mistyped `has` is merely false.
func (v vocabulary) check(r rule) (err error) {
	if len(v.schema.Actions) == 0 {
		return nil // The rule is never asked.
	}
	for _, condition := range r.AST().Conditions {
		ast.Inspect(ast.NewNode(condition.Body), func(node ast.IsNode) bool {
			if has, ok := node.(ast.NodeTypeHas); ok {
				node = ast.NodeTypeAccess(has)
			}
			if path := pathOf(node); err == nil && len(path) > 1 {
				err = v.lookUp(r, path)
			}
			return err == nil
		})
	}
	if err != nil {
		return err
	}
	if err := v.validator.Policy("", (*ast.Policy)(r.AST())); err != nil {
		problems := strings.Split(err.Error(), "\n")
		slices.Sort(problems)
		return errors.New(strings.ReplaceAll(strings.Join(slices.Compact(problems), "; "),
			"unable to guarantee safety of access to", "use `has` before reading the"))
	}
	return nil
}

// pathOf returns the names in an expression such as context.facts.paid_minor, or nil.
func pathOf(node ast.IsNode) []cedar.String {
	switch n := node.(type) {
	case ast.NodeTypeVariable:
		return []cedar.String{n.Name}
	case ast.NodeTypeAccess:
		if path := pathOf(n.Arg); path != nil {
			return append(path, n.Value)
		}
	}
	return nil
}

// lookUp requires a path to exist for at least one of the rule's tools.
func (v vocabulary) lookUp(r rule, path []cedar.String) error {
	var records []resolved.RecordType
	switch path[0] {
	case "principal":
		records = append(records, v.schema.Entities[userType].Shape)
	case "context":
		for _, tool := range r.tools {
			records = append(records, v.schema.Actions[action(tool)].AppliesTo.Context)
		}
	}
	at := string(path[0])
	for _, name := range path[1:] {
		known, inner := map[string]bool{}, []resolved.RecordType(nil)
		for _, record := range records {
			for field := range record {
				known[string(field)] = true
			}
			if next, ok := record[name].Type.(resolved.RecordType); ok {
				inner = append(inner, next)
			}
		}
		if !known[string(name)] {
			return unknownName(at, string(name), slices.Sorted(maps.Keys(known)))
		}
		records, at = inner, at+"."+string(name)
	}
	return nil
}

func unknownName(at, name string, known []string) error {
	if at == "principal.attributes" {
		return fmt.Errorf("%s has no %q; agent.yaml lists the attributes %q", at, name, known)
	}
	return fmt.Errorf("%s has no %q; it has %q", at, name, known)
}
