package policy

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
)

// Permit is a rule under which a tool can be called with no approver asked.
type Permit struct {
	ID   string
	Line int
	// Who is its principal, in words.
	Who string
	// Confirmed is set if the requester is always asked.
	Confirmed bool
	// Most is the largest amount that it lets through, or Unbounded.
	Most int64
}

// Unbounded is more than any amount.
const Unbounded = math.MaxInt64

// never is the reach of what cannot be so.
const never = math.MinInt64

// judge gives the largest amount for which a test that has no parts can come out one way, or never.
type judge func(test ast.IsNode, outcome bool) int64

// Permits returns those for a tool, with the most of an argument that each allows. It errs only upwards:
// whatever is not a plain comparison of that argument with a constant is taken to come out as an attacker would have it.
func (p *Policy) Permits(tool, amount string) []Permit {
	return p.permits(tool, func(test ast.IsNode, outcome bool) int64 {
		if most, compares := comparison(test, outcome, amount); compares {
			return most
		}
		if slices.ContainsFunc(pathsIn(test), func(path string) bool { return path != "action" }) {
			return Unbounded
		}
		return evaluated(test, outcome, eval.Env{Action: action(tool), Entities: cedar.EntityMap{}})
	})
}

func (p *Policy) permits(tool string, judge judge) (permits []Permit) {
	if p.tools[tool].Access.AlwaysApprove {
		return nil
	}
	rules := slices.DeleteFunc(slices.Clone(p.rules), func(r rule) bool { return !slices.Contains(r.tools, tool) })
	for _, r := range rules {
		if r.stops() {
			continue
		}
		permit := Permit{ID: r.id, Line: r.Position().Line, Who: r.who(), Confirmed: r.confirm, Most: reach(r.test(r), true, judge)}
		for _, other := range rules {
			avoided := reach(other.test(r), false, judge)
			permit.Confirmed = permit.Confirmed || (other.confirm && avoided == never)
			if other.stops() {
				permit.Most = min(permit.Most, avoided)
			}
		}
		if permit.Most != never {
			permits = append(permits, permit)
		}
	}
	return permits
}

// stops reports whether a call that the rule matches cannot go without an approver.
func (r rule) stops() bool { return r.Effect() == cedar.Forbid || r.approvers > 0 }

// test is the rule as one expression, for a caller whom a permit admits.
func (r rule) test(permit rule) ast.IsNode {
	whole := *(*ast.Policy)(r.AST())
	if reflect.DeepEqual(whole.Principal, permit.AST().Principal) {
		whole.Principal = ast.ScopeTypeAll{}
	}
	return eval.PolicyToNode(&whole).AsIsNode()
}

func (r rule) who() string {
	var entity cedar.EntityUID
	switch scope := r.AST().Principal.(type) {
	case ast.ScopeTypeEq:
		entity = scope.Entity
	case ast.ScopeTypeIn:
		entity = scope.Entity
	case ast.ScopeTypeIsIn:
		entity = scope.Entity
	}
	if kind := map[cedar.EntityType]string{roleType: "the role", userType: "the user"}[entity.Type]; kind != "" {
		return fmt.Sprintf("%s %q", kind, string(entity.ID))
	}
	return "any caller"
}

// reach is a judge's answer for a whole expression.
func reach(node ast.IsNode, outcome bool, judge judge) int64 {
	var parts ast.BinaryNode
	needsBoth := outcome
	switch n := node.(type) {
	case ast.NodeTypeNot:
		return reach(n.Arg, !outcome, judge)
	case ast.NodeTypeIfThenElse:
		then := min(reach(n.If, true, judge), reach(n.Then, outcome, judge))
		return max(then, min(reach(n.If, false, judge), reach(n.Else, outcome, judge)))
	case ast.NodeTypeAnd:
		parts = n.BinaryNode
	case ast.NodeTypeOr:
		parts, needsBoth = n.BinaryNode, !outcome
	default:
		return judge(node, outcome)
	}
	left, right := reach(parts.Left, outcome, judge), reach(parts.Right, outcome, judge)
	if needsBoth {
		return min(left, right)
	}
	return max(left, right)
}

func evaluated(test ast.IsNode, outcome bool, env eval.Env) int64 {
	if value, err := eval.Eval(test, env); err != nil || !value.Equal(cedar.Boolean(outcome)) {
		return never
	}
	return Unbounded
}
