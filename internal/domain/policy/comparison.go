package policy

import (
	"math"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
)

// comparison returns the largest amount for which a test comes out one way, if it compares that argument with a constant.
func comparison(test ast.IsNode, outcome bool, amount string) (most int64, compares bool) {
	low, high, strictly, ordered := orderOf(test)
	if !outcome {
		low, high, strictly = high, low, !strictly
	}
	path := dotted(low)
	if !ordered || (path != "context.arguments."+amount && path != "context.count."+amount) || len(pathsIn(high)) > 0 {
		return 0, false
	}
	value, _ := eval.Eval(high, eval.Env{}) // One that fails bounds nothing.
	switch limit := value.(type) {
	case cedar.Long:
		if strictly && limit > 0 {
			limit--
		}
		return max(0, int64(limit)), true
	case cedar.Decimal:
		return max(0, int64(math.Ceil(limit.Float()))), true
	default:
		return 0, false
	}
}

// orderOf reads a test as "low is less than high", strictly or not.
func orderOf(test ast.IsNode) (low, high ast.IsNode, strictly, ordered bool) {
	switch n := test.(type) {
	case ast.NodeTypeLessThan:
		return n.Left, n.Right, true, true
	case ast.NodeTypeLessThanOrEqual:
		return n.Left, n.Right, false, true
	case ast.NodeTypeGreaterThan:
		return n.Right, n.Left, true, true
	case ast.NodeTypeGreaterThanOrEqual:
		return n.Right, n.Left, false, true
	case ast.NodeTypeExtensionCall:
		name, orEqual := strings.CutSuffix(string(n.Name), "OrEqual")
		if name == "lessThan" {
			return n.Args[0], n.Args[1], !orEqual, true
		}
		if name == "greaterThan" {
			return n.Args[1], n.Args[0], !orEqual, true
		}
	}
	return nil, nil, false, false
}

// pathsIn lists what an expression reads, such as context.facts.paid_minor, counting what it tests for with has.
func pathsIn(node ast.IsNode) (paths []string) {
	ast.Inspect(ast.NewNode(node), func(part ast.IsNode) bool {
		if has, ok := part.(ast.NodeTypeHas); ok {
			part = ast.NodeTypeAccess(has)
		}
		path := dotted(part)
		if path != "" {
			paths = append(paths, path)
		}
		return path == ""
	})
	return paths
}

func dotted(node ast.IsNode) string {
	var names []string
	for _, name := range pathOf(node) {
		names = append(names, string(name))
	}
	return strings.Join(names, ".")
}
