package backtest

import (
	"time"

	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/contract"
)

// Report is what a policy would have made of one agent's calls.
type Report struct {
	Was     Counts `json:"was"`
	WouldBe Counts `json:"would_be"`
	// Saved are the calls that needed an approver and would not, and Added those that would newly need one.
	Saved int `json:"approvals_saved"`
	Added int `json:"approvals_added"`
	// RejectedAllowed are the calls that a person rejected, edited or declined to confirm, and that would be allowed.
	RejectedAllowed int `json:"rejected_but_allowed"`
	DeniedAllowed   int `json:"denied_but_allowed"`
	// OverCeiling are those that only a ceiling would put to a person.
	OverCeiling int `json:"over_a_ceiling"`
	// Unaffected are in no other count: repeats, failed preconditions, calls that would still go unconfirmed, and those of tools that are gone.
	Unaffected int `json:"unaffected"`
}

// Counts are the calls by verdict.
type Counts struct {
	Allowed   int `json:"allowed"`
	Escalated int `json:"escalated"`
	Denied    int `json:"denied"`
	// Unattended is the money that moves with no approver, in minor units by currency.
	Unattended map[string]int64 `json:"unattended_minor"`
}

// Change is a call that would have gone another way.
type Change struct {
	Call   string    `json:"call"`
	RunID  string    `json:"run_id"`
	Agent  string    `json:"agent"`
	Tenant string    `json:"tenant"`
	At     time.Time `json:"at"`
	// Summary is the call in the harness's words.
	Summary string      `json:"summary"`
	Was     run.Verdict `json:"was"`
	WouldBe run.Verdict `json:"would_be"`
	Rules   []string    `json:"rules,omitempty"`
	// Rejection is set if a person said no to a call that would be allowed.
	Rejection *views.Asking `json:"rejection,omitempty"`
}

func newReport() *Report {
	return &Report{Was: Counts{Unattended: map[string]int64{}}, WouldBe: Counts{Unattended: map[string]int64{}}}
}

func (r *Report) count(tool contract.Contract, call views.Ruled, answer policy.Answer) (c Change, differs bool) {
	was, now := call.Verdict, answer.Verdict
	r.Was.count(was, tool, call, call.Made != nil || call.Mode == run.Shadow)
	r.WouldBe.count(now, tool, call, !call.Failed)
	c = Change{Call: call.Call, RunID: call.RunID, Agent: call.Agent, Tenant: call.Actor.Tenant, At: call.At, Was: was, WouldBe: now, Rules: answer.Rules}
	if now == run.Allow {
		c.Rejection = rejectionOf(call)
	}
	if c.Rejection != nil {
		r.RejectedAllowed++
	}
	switch {
	case was == now && c.Rejection == nil:
		return c, false
	case was == run.Escalate:
		r.Saved++
	case now == run.Escalate:
		r.Added++
	case was == run.Deny:
		r.DeniedAllowed++
	}
	c.Summary = tool.Describe(call.Tool, call.Arguments)
	return c, true
}

func (c *Counts) count(verdict run.Verdict, tool contract.Contract, call views.Ruled, moves bool) {
	switch verdict {
	case run.Deny:
		c.Denied++
	case run.Escalate:
		c.Escalated++
	case run.Allow:
		c.Allowed++
		if amount, currency := tool.Money(contract.Fields(call.Arguments)); moves && currency != "" {
			c.Unattended[currency] += amount
		}
	}
}

func rejectionOf(call views.Ruled) *views.Asking {
	for _, asking := range call.Askings {
		if !asking.OfEdit && (asking.Choice == run.Reject || asking.Choice == run.Edit) {
			return &asking
		}
	}
	return nil
}
