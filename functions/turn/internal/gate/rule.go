package gate

import (
	"encoding/json"
	"fmt"
	"time"

	"interlock/shared/contract"
	"interlock/shared/digest"
	"interlock/shared/fault"
	"interlock/shared/policy"
	"interlock/shared/run"
)

// Rule puts a prepared call to policy, as the requesting user. If it also returns
// an outcome, the call ends there.
func (g Gate) Rule(call *run.Call, prepared contract.Prepared, now time.Time) (run.Ruling, *contract.Outcome) {
	tool := g.Agent.Tools[call.Name]
	answer := g.Agent.Policy.Decide(policy.Question{
		Actor: g.State.Request.Actor, Tool: call.Name, Resource: resource(tool, prepared.Arguments),
		Arguments: prepared.Arguments, Facts: prepared.Facts,
	})
	ruling := run.Ruling{
		Verdict: answer.Verdict, Rules: answer.Rules, Policy: g.Agent.Policy.Hash(),
		Arguments: prepared.Arguments, Facts: prepared.Facts,
	}
	if answer.Verdict == run.Deny {
		return ruling, new(contract.Reject(fault.Usage, "denied_by_policy", answer.Reason, "Do not try this again."))
	}
	if prepared.Foregone != nil {
		return ruling, new(tool.CheckOutput(*prepared.Foregone))
	}
	if answer.Verdict == run.Escalate {
		approval := g.approval(call, prepared, answer.Reason, now)
		if d := call.Decision; d == nil || d.Choice != run.Approve || d.Digest != approval.Digest {
			ruling.Approval = &approval
			return ruling, nil
		}
		ruling.Verdict, ruling.ApprovedBy = run.Allow, call.Decision.ApprovalID
	}
	ruling.Ticket = prepared.Ticket
	return ruling, nil
}

func resource(tool contract.Contract, arguments json.RawMessage) string {
	var fields map[string]json.RawMessage
	if tool.Effect == nil || json.Unmarshal(arguments, &fields) != nil {
		return ""
	}
	name := string(fields[tool.Effect.ResourceField])
	_ = json.Unmarshal([]byte(name), &name) // What is not a string keeps its JSON form.
	return name
}

func (g Gate) approval(call *run.Call, prepared contract.Prepared, reason string, now time.Time) run.Approval {
	requester, runID := g.State.Request.Actor, g.State.Request.RunID()
	effect, generation := string(prepared.Arguments), 0
	if prepared.Ticket != nil {
		effect, generation = prepared.Ticket.Key, prepared.Ticket.Generation
	}
	subject := digest.Of(requester.Tenant, requester.ID, call.Name, effect)
	exact := digest.Of(subject, fmt.Sprint(g.Agent.Tools[call.Name].Version), string(prepared.Arguments), fmt.Sprint(generation))
	return run.Approval{
		ID: "apr_" + digest.Of(runID, fmt.Sprint(call.Step, call.Number), exact), RunID: runID,
		Tool: call.Name, Arguments: prepared.Arguments, Digest: exact, Subject: subject,
		Requester: requester, Reason: reason, Preview: prepared.Preview, ApproverRole: g.Agent.ApproverRole,
		CreatedAt: now, ExpiresAt: now.Add(g.Agent.ApprovalTime),
	}
}

// AlreadyAsked is the outcome of a call whose effect is awaiting approval elsewhere.
func AlreadyAsked() contract.Outcome {
	return contract.Reject(fault.Conflict, "approval_pending", "the same action is already waiting for a person's approval",
		"Do not ask again. Tell the user that it is waiting.")
}

// Declined is the outcome of a call that was not approved.
func Declined(choice run.Choice) contract.Outcome {
	if choice == run.Expire {
		return contract.Reject(fault.Conflict, "approval_expired", "nobody approved this action in time", "Tell the user. Do not ask again.")
	}
	return contract.Reject(fault.Conflict, "approval_rejected", "a person rejected this action", "Tell the user. Do not ask again.")
}
