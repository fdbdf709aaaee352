// Package policy decides, in Cedar, whether a call is allowed, denied or put to a person.
package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go"

	"interlock/shared/actor"
	"interlock/shared/digest"
	"interlock/shared/run"
)

// Policy is one agent's rules.
type Policy struct {
	rules *cedar.PolicySet
	hash  string
}

// Hash identifies the policy's text.
func (p *Policy) Hash() string { return p.hash }

// Question is a call as policy sees it.
type Question struct {
	Actor actor.Actor
	Tool  string
	// Resource is what a write acts on. It is empty for a read.
	Resource  string
	Arguments json.RawMessage
	Facts     json.RawMessage
}

// Answer is a verdict and the rules behind it.
type Answer struct {
	Verdict run.Verdict
	Rules   []string
	// Reason is for a person or the model to read.
	Reason string
}

// Decide denies if a forbid matches or cannot be evaluated, allows if a permit
// matches, and otherwise escalates.
func (p *Policy) Decide(q Question) Answer {
	entities, request, err := translate(q)
	if err != nil {
		return Answer{Verdict: run.Deny, Reason: "The call could not be put to the policy."}
	}
	decision, diagnostic := cedar.Authorize(p.rules, entities, request)

	var matched, brokenForbids []string
	for _, reason := range diagnostic.Reasons {
		matched = append(matched, string(reason.PolicyID))
	}
	// Cedar skips a rule that fails, which for a forbid would mean letting the call through.
	for _, failure := range diagnostic.Errors {
		if p.rules.Get(failure.PolicyID).Effect() == cedar.Forbid {
			brokenForbids = append(brokenForbids, string(failure.PolicyID))
		}
	}
	slices.Sort(matched)
	slices.Sort(brokenForbids)

	switch {
	case decision == cedar.Deny && len(matched) > 0:
		return Answer{Verdict: run.Deny, Rules: matched, Reason: p.explain(matched)}
	case len(brokenForbids) > 0:
		return Answer{Verdict: run.Deny, Rules: brokenForbids, Reason: "A rule that forbids calls could not be evaluated."}
	case decision == cedar.Allow:
		return Answer{Verdict: run.Allow, Rules: matched, Reason: p.explain(matched)}
	default:
		return Answer{Verdict: run.Escalate, Reason: "No rule pre-authorizes this call."}
	}
}

func (p *Policy) explain(rules []string) string {
	reasons := make([]string, len(rules))
	for i, id := range rules {
		stated := p.rules.Get(cedar.PolicyID(id)).Annotations()["reason"]
		reasons[i] = cmp.Or(string(stated), fmt.Sprintf("The rule %q applies.", id))
	}
	return strings.Join(reasons, " ")
}

// Parse reads the policy of an agent that has the given tools. An error starts with file and line.
func Parse(file, text string, tools []string) (*Policy, error) {
	// Trimmed, so that a rule left unfinished is reported on its own line and not past the end.
	list, err := cedar.NewPolicyListFromBytes(file, []byte(strings.TrimRight(text, "\n")))
	if err != nil {
		return nil, locate(file, err)
	}
	rules := cedar.NewPolicySet()
	for _, rule := range list {
		line := rule.Position().Line
		id := cmp.Or(string(rule.Annotations()["id"]), fmt.Sprintf("line-%d", line))
		if _, named := rule.Annotations()["id"]; !named && rules.Get(cedar.PolicyID(id)) != nil {
			id += fmt.Sprintf("-%d", rule.Position().Column)
		}
		if !rules.Add(cedar.PolicyID(id), rule) {
			return nil, fmt.Errorf("%s:%d: another rule has the id %q", file, line, id)
		}
		for _, action := range actionsOf(rule) {
			if action.Type != actionType || !slices.Contains(tools, string(action.ID)) {
				return nil, fmt.Errorf("%s:%d: %s is not one of the agent's tools %q", file, line, action, tools)
			}
		}
	}
	return &Policy{rules: rules, hash: digest.Of(text)}, nil
}
