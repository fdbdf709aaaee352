package example

import (
	"cmp"
	"strings"

	"github.com/cedar-policy/cedar-go"
	cedarast "github.com/cedar-policy/cedar-go/ast"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"interlock/internal/domain/policy"
)

// Finding is what one rule made of a call.
type Finding struct {
	Rule string `json:"rule"`
	Line int    `json:"line"`
	// Effect is "permit", "forbid" or "approvers".
	Effect string `json:"effect"`
	// Unmet is the first condition that was not true. It is empty if the rule matched.
	Unmet string `json:"unmet,omitempty"`
	// Error is why that condition could not be evaluated.
	Error string `json:"error,omitempty"`
}

// Findings goes through the rules that are about a call's tool.
func Findings(rules *policy.Policy, q policy.Question) ([]Finding, error) {
	trials, err := rules.Trials(q)
	findings := []Finding{}
	for _, trial := range trials {
		f := Finding{Rule: trial.ID, Line: trial.Position().Line, Effect: "permit"}
		if trial.Effect() == cedar.Forbid {
			f.Effect = "forbid"
		} else if trial.Approvers > 0 {
			f.Effect = "approvers"
		}
		f.Unmet, f.Error = firstUnmet(eval.PolicyToNode((*ast.Policy)(trial.AST())).AsIsNode(), trial.Env)
		if f.Error == "" && trial.Undecided {
			f.Unmet, f.Error = cmp.Or(f.Unmet, "its conditions"), "it turns on a number that Cedar cannot hold"
		}
		findings = append(findings, f)
	}
	return findings, err
}

func firstUnmet(node ast.IsNode, env eval.Env) (condition, failure string) {
	if both, ok := node.(ast.NodeTypeAnd); ok {
		condition, failure = firstUnmet(both.Left, env)
		if condition != "" {
			return condition, failure
		}
		return firstUnmet(both.Right, env)
	}
	value, err := eval.Eval(node, env)
	if err != nil {
		return source(node), err.Error()
	}
	if !value.Equal(cedar.True) {
		return source(node), ""
	}
	return "", ""
}

// source prints an expression, which Cedar will do only as part of a rule.
func source(node ast.IsNode) string {
	_, text, _ := strings.Cut(string((*cedarast.Policy)(ast.Permit().When(ast.NewNode(node))).MarshalCedar()), "when { ")
	return strings.TrimSuffix(text, " };")
}
