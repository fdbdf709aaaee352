// Package example puts made-up calls to an agent's policy and ceilings. It calls
// no tool and reads no store, so facts, origins and totals are given with the call.
package example

import (
	"fmt"
	"maps"
	"slices"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// Call is a question for policy, and what each ceiling has already counted.
type Call struct {
	policy.Question
	Spent map[string]int64
	// Repeats names the arguments that repeat untrusted text.
	Repeats []string
}

// Explanation is what the gate would say, and why.
type Explanation struct {
	Verdict   run.Verdict `json:"verdict"`
	Rules     []string    `json:"rules"`
	Reason    string      `json:"reason"`
	Approvers int         `json:"approvers,omitempty"`
	Confirm   bool        `json:"confirm,omitempty"`
	Role      string      `json:"approver_role"`
	Policy    string      `json:"policy_hash"`
	Findings  []Finding   `json:"findings"`
	Ceilings  []Standing  `json:"ceilings,omitempty"`
}

// Standing is a ceiling's total with the call in it.
type Standing struct {
	Name  string `json:"name"`
	Total int64  `json:"total"`
	Limit int64  `json:"limit"`
}

// Explain rules on the call. Its error is a mistake in the call itself.
func (c Call) Explain(a agent.Agent) (Explanation, error) {
	if err := c.conform(a); err != nil {
		return Explanation{}, err
	}
	answer := a.Policy.Decide(c.Question)
	var standings []Standing
	for _, charge := range ceiling.Charges(a.Ceilings, ceiling.Write{Tool: a.Tools[c.Tool], Actor: c.Actor, Arguments: c.Arguments, At: c.Now}) {
		s := Standing{Name: charge.Ceiling, Total: c.Spent[charge.Ceiling] + charge.Amount, Limit: charge.Limit}
		standings = append(standings, s)
		if s.Total > s.Limit {
			answer = answer.Over(a.Ceilings, s.Name)
		}
	}
	findings, err := Findings(a.Policy, c.Question)
	return Explanation{
		Verdict: answer.Verdict, Rules: append([]string{}, answer.Rules...), Reason: answer.Reason, Approvers: answer.Approvers, Confirm: answer.Confirm, Role: a.ApproverRole,
		Policy: a.Policy.Hash(), Findings: findings, Ceilings: standings,
	}, err
}

// conform refuses a call that policy could never be asked about, so that a slip does not pass as a result.
func (c *Call) conform(a agent.Agent) (err error) {
	tool, listed := a.Tools[c.Tool]
	if !listed {
		return fmt.Errorf("%q is not one of the agent's tools %q", c.Tool, slices.Sorted(maps.Keys(a.Tools)))
	}
	c.Arguments, err = tool.Input.Conform(c.Arguments)
	if err != nil {
		return fmt.Errorf("the arguments do not fit the tool: %w", err)
	}
	switch {
	case tool.Facts == nil && c.Facts != nil:
		return fmt.Errorf("%s gives no facts", c.Tool)
	case tool.Facts != nil && c.Facts == nil:
		return fmt.Errorf("the call needs the facts that %s gives: %q", c.Tool, slices.Sorted(maps.Keys(tool.Facts.Document().Properties)))
	case tool.Facts != nil:
		c.Facts, err = tool.Facts.Conform(c.Facts)
		if err != nil {
			return fmt.Errorf("the facts do not fit the tool: %w", err)
		}
	}
	for name := range c.Spent {
		if !slices.ContainsFunc(a.Ceilings, func(known ceiling.Ceiling) bool { return known.Name == name }) {
			return fmt.Errorf("the agent has no ceiling %q", name)
		}
	}
	return c.conformTrace(tool)
}

func (c *Call) conformTrace(tool contract.Contract) error {
	known := func(from origin.Origin) bool { return from.Trusted() || from == origin.Untrusted }
	for name, from := range c.Origins {
		if tool.Input.Document().Properties[name] == nil || !known(from) {
			return fmt.Errorf(`%s=%s is no origin: name one of the tool's arguments, and "user", "trusted" or "untrusted"`, name, from)
		}
	}
	var mentioned []string
	for _, name := range tool.FreeText() {
		for _, m := range origin.MentionsIn(contract.Fields(c.Arguments)[name]) {
			mentioned = append(mentioned, m.Text)
		}
	}
	for text, from := range c.Mentions {
		if !slices.Contains(mentioned, text) || !known(from) {
			return fmt.Errorf(`%s=%s is no mention: name one of %q, and "user", "trusted" or "untrusted"`, text, from, mentioned)
		}
	}
	for _, name := range c.Repeats {
		if !slices.Contains(tool.FreeText(), name) || c.TrustedOnly {
			return fmt.Errorf("%q cannot repeat untrusted text: name one of %q, in a call whose model has read some", name, tool.FreeText())
		}
	}
	c.Original = slices.DeleteFunc(tool.FreeText(), func(name string) bool { return slices.Contains(c.Repeats, name) })
	return nil
}
