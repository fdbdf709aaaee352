package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
)

func (g Gate) approval(call *run.Call, e Evidence, answer policy.Answer, now time.Time) run.Approval {
	a := g.question(call, run.AboutAction, now)
	a.Digest, a.Subject = g.Agent.Tools[call.Name].Digests(a.Requester, e.Arguments, e.Ticket)
	a.ID = "apr_" + digest.Of(g.State.NameOf(call), fmt.Sprint(len(call.Rulings)), a.Digest)
	a.Arguments, a.Reason, a.Preview = g.State.Request.HidePassword(e.Arguments), answer.Reason, e.Preview
	a.Approvers, a.ExpiresAt, a.Barred = answer.Approvers, now.Add(g.Agent.ApprovalTime), g.Agent.Tools[call.Name].Access.Conflicted(e.Facts)
	a.Summary, a.Changes = g.Agent.Tools[call.Name].Describe(call.Name, e.Arguments), e.Changes
	if closes := g.State.AcceptedAt.Add(g.Age - min(g.Age/10, time.Minute)); g.Age > 0 && closes.Before(a.ExpiresAt) {
		a.ClosesAt = closes
	}
	if e.Ticket != nil {
		a.ResourceKey = e.Ticket.Resource
	}
	if call.Repeats != nil {
		a.Repeats = &call.Repeats.Repeat
	}
	for _, name := range slices.Sorted(maps.Keys(e.Origins)) {
		if e.Origins[name] == origin.Untrusted {
			a.Untrusted = append(a.Untrusted, name)
		}
	}
	for _, edit := range call.Edits {
		a.Editors = append(a.Editors, edit.By)
	}
	return a
}

// Referral asks a person what became of an uncertain write.
func (g Gate) Referral(call *run.Call, now time.Time) run.Approval {
	a := g.question(call, run.AboutOutcome, now)
	a.Digest = call.Ticket().OutcomeDigest(g.State.NameOf(call))
	a.ID, a.Subject, a.Arguments, a.Approvers = "apr_"+a.Digest, a.Digest, g.State.Request.HidePassword(call.Ruling.Arguments), 1
	a.Reason = fmt.Sprintf("The tool cannot tell whether this happened. Look in the downstream system, for the key %s if it keeps one. "+
		"Until you answer, agents cannot write to the same resource.", call.Ticket().DownstreamKey())
	if call.Referral != nil {
		a.ID, a.Reason = "apr_"+digest.Of(call.Referral.ID), "This may have been sent again since the last question, so look once more. "+a.Reason
	}
	if effect := g.Agent.Tools[call.Name].Effect; effect != nil {
		a.Reason += " " + effect.LookUp
	}
	return a
}

func (g Gate) question(call *run.Call, kind run.ApprovalKind, now time.Time) run.Approval {
	request := g.State.Request
	return run.Approval{
		Kind: kind, RunID: request.RunID(), Call: g.State.NameOf(call), Agent: request.Agent, Tool: call.Name, Requester: request.Actor, CreatedAt: now,
		ApproverRole: cmp.Or(g.Agent.ApproverRole, agent.DefaultApproverRole), // The agent may be gone.
		RetentionMS:  g.Retention().Milliseconds(),
	}
}

// Retention is how long a run keeps its content. A refusal is part of that, and must last as long as it stands.
func (g Gate) Retention() time.Duration {
	return max(cmp.Or(g.Agent.Retention, agent.DefaultRetention), g.Agent.ApprovalTime)
}

// covers reports whether people approved this exact action, and were all that is asked for now.
func covers(call *run.Call, needed run.Approval) bool {
	return call.Decision != nil && call.Decision.Choice == run.Approve && call.Decision.Digest == needed.Digest &&
		call.Decided.ApproverRole == needed.ApproverRole && len(call.Decision.ApprovedBy) >= needed.Approvers &&
		!slices.ContainsFunc(call.Decision.ApprovedBy, func(person string) bool { return slices.Contains(needed.Barred, person) })
}
