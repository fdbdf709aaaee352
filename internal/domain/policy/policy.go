// Package policy decides, in Cedar, whether a call is allowed, denied or put to a person.
package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cedar-policy/cedar-go"

	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// Policy is one agent's rules.
type Policy struct {
	set *cedar.PolicySet
	// rules are in the order of the file.
	rules []rule
	tools contract.Catalog
	hash  string
}

type rule struct {
	*cedar.Policy
	id string
	// approvers turns a permit into a demand for that many people.
	approvers int
	// confirm has the requester asked first.
	confirm bool
	// tools are those in the rule's scope.
	tools []string
}

// Hash identifies the policy's text.
func (p *Policy) Hash() string { return p.hash }

// Question is a call as policy sees it.
type Question struct {
	Actor     actor.Actor
	Tool      string
	Arguments json.RawMessage
	Facts     json.RawMessage
	origin.Trace
	// RequestedAt is when the run was accepted.
	Now, RequestedAt time.Time
}

// Answer is a verdict and the rules behind it.
type Answer struct {
	Verdict run.Verdict
	Rules   []string
	// Reason is for a person or the model to read.
	Reason string
	// Approvers is how many people an escalation needs.
	Approvers int
	// Confirm is set if the requester must agree to the call, besides whatever the verdict needs.
	Confirm bool
}

// Over is the answer for a call that the named ceiling has no room for. A ceiling only limits what is pre-authorized.
func (a Answer) Over(ceilings []ceiling.Ceiling, name string) Answer {
	i := slices.IndexFunc(ceilings, func(c ceiling.Ceiling) bool { return c.Name == name })
	if a.Verdict != run.Allow || i < 0 {
		return a
	}
	return a.Escalated(CeilingRule+name, fmt.Sprintf("It would pass the ceiling %s.", ceilings[i]))
}

// Escalated is the answer once a rule of the harness's own has put the call to one approver.
func (a Answer) Escalated(rule, reason string) Answer {
	return Answer{Verdict: run.Escalate, Approvers: 1, Confirm: a.Confirm, Rules: []string{rule}, Reason: reason}
}

// CeilingRule and a ceiling's name are the only rule of an answer that Over has changed.
const CeilingRule = "ceiling:"

// Decide is what the rules say, within what the tool's contract lets them.
func (p *Policy) Decide(q Question) Answer {
	access := p.tools[q.Tool].Access
	if why := access.Refuses(q.Actor); why != "" {
		return Answer{Verdict: run.Deny, Rules: []string{"contract:access"}, Reason: why}
	}
	answer := p.apply(q)
	if access.AlwaysApprove && (answer.Verdict == run.Allow || len(answer.Rules) == 0 && answer.Verdict == run.Escalate) {
		return answer.Escalated("contract:approval", "This tool always needs approval.")
	}
	return answer
}

// apply denies if a forbid applies, escalates if a demand for approvers does,
// allows if a permit matches, and otherwise escalates.
func (p *Policy) apply(q Question) Answer {
	entities, request, err := p.translate(q)
	if err != nil {
		return Answer{Verdict: run.Deny, Reason: "The call could not be put to the policy."}
	}
	_, diagnostic := cedar.Authorize(p.set, entities, request)

	var forbids, demands, permits []rule
	confirm := false
	approvers, reasonOf, undecided := 0, map[string]string{}, undecidedIn(envOf(entities, request))
	for _, r := range p.rules {
		id := cedar.PolicyID(r.id)
		matched := slices.ContainsFunc(diagnostic.Reasons, func(d cedar.DiagnosticReason) bool { return d.PolicyID == id })
		// Cedar skips a rule that fails, which for one that restricts would mean letting the call through.
		broken := slices.ContainsFunc(diagnostic.Errors, func(d cedar.DiagnosticError) bool { return d.PolicyID == id }) || undecided(r)
		confirm = confirm || (r.confirm && (matched || broken))
		switch {
		case (matched || broken) && r.Effect() == cedar.Forbid:
			forbids = append(forbids, r)
		case (matched || broken) && r.approvers > 0:
			demands, approvers = append(demands, r), max(approvers, r.approvers)
		case matched && !broken:
			permits = append(permits, r)
		}
		if broken {
			reasonOf[r.id] = fmt.Sprintf("The rule %q could not be evaluated, so it applies.", r.id)
		}
	}

	answer, deciding := Answer{Verdict: run.Allow, Confirm: confirm && len(forbids) == 0}, permits
	switch {
	case len(forbids) > 0:
		answer.Verdict, deciding = run.Deny, forbids
	case len(demands) > 0:
		answer.Verdict, answer.Approvers, deciding = run.Escalate, approvers, demands
	case len(permits) == 0:
		return Answer{Verdict: run.Escalate, Approvers: 1, Confirm: confirm, Reason: p.uncovered(q.Tool)}
	}
	var reasons []string
	for _, r := range deciding {
		answer.Rules = append(answer.Rules, r.id)
		reasons = append(reasons, cmp.Or(reasonOf[r.id], r.reason(), fmt.Sprintf("The rule %q applies.", r.id)))
	}
	answer.Reason = strings.Join(reasons, " ")
	return answer
}

func (r rule) reason() string { return string(r.Annotations()["reason"]) }

// uncovered tells an approver what the tool's permits do cover.
func (p *Policy) uncovered(tool string) string {
	sentences := []string{"No rule pre-authorizes this call."}
	for _, r := range p.rules {
		if r.Effect() == cedar.Permit && r.approvers == 0 && r.reason() != "" && slices.Contains(r.tools, tool) {
			sentences = append(sentences, fmt.Sprintf("It is outside %q: %s", r.id, r.reason()))
		}
	}
	return strings.Join(sentences, " ")
}
