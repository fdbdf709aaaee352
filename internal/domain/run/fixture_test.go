package run_test

import (
	"slices"
	"testing"
	"time"

	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// history is a run's events. Those about a call are about the first of the latest reply.
type history []run.Event

func (h history) then(events ...run.Event) history { return slices.Concat(h, events) }

func epoch() time.Time { return time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC) }

// fold takes each event through JSON, as the journal does.
func (h history) fold(t *testing.T) *run.State {
	t.Helper()
	state := &run.State{}
	for _, event := range h {
		event.At = epoch()
		testkit.Must(t, state.Apply(testkit.Decode[run.Event](t, []byte(testkit.Encode(t, event)))))
	}
	return state
}

func accepted() history {
	return history{{Accepted: &run.Request{RequestID: "request-1", Actor: actor.Actor{ID: "ada", Tenant: "acme"}}}}
}

func started() history { return accepted().then(run.Event{Started: &run.Start{}}) }

const arguments = `{"amount":1250,"currency":"gbp","note":"A model wrote this.","payment":"p1"}`

func proposed(tool string) history { return started().then(asked(), calls(tool)) }

func granted() history { return proposed("refund").then(grant()) }

func escalated() history {
	approval := &run.Approval{ID: "apr_1", ResourceKey: "resource"}
	return proposed("refund").then(run.Event{Call: 1, Ruled: &run.Ruling{Verdict: run.Escalate, Arguments: []byte(arguments), Approval: approval}})
}

func asked() run.Event { return run.Event{Asked: &run.Attempt{Tokens: 5000, CostMicroUSD: 900}} }

func calls(tool string) run.Event {
	block := model.Block{ToolUse: &model.ToolUse{ID: "use_1", Name: tool, Input: []byte(arguments)}}
	reply := model.Reply{Stop: model.UseTools, Blocks: []model.Block{block}, Tokens: model.Tokens{Input: 100, Output: 20}}
	return run.Event{Replied: &run.Answer{Reply: reply, CostMicroUSD: 30}}
}

func failed(kind model.FailureKind) run.Event {
	return run.Event{Failed: &run.ModelFailure{Failure: model.Failure{Kind: kind, Error: fault.New(fault.Infrastructure, "model_error", "it failed")}}}
}

func grant() run.Event {
	return run.Event{Call: 1, Ruled: &run.Ruling{Verdict: run.Allow, Arguments: []byte(arguments), Ticket: &contract.Ticket{Key: "key"}}}
}

func decided(choice run.Choice) run.Event {
	return run.Event{Call: 1, Decided: &run.Decision{ApprovalID: "apr_1", Choice: choice}}
}

func deferred(outcome contract.Outcome) run.Event {
	return run.Event{Call: 1, Deferred: &run.Deferral{Outcome: outcome}}
}

func resolved(outcome contract.Outcome) run.Event { return run.Event{Call: 1, Resolved: &outcome} }

func settled(outcome contract.Outcome) run.Event {
	return run.Event{Call: 1, Settled: &run.Settlement{Outcome: outcome}}
}

func referred() run.Event { return run.Event{Call: 1, Referred: &run.Approval{ID: "apr_2"}} }

func stopping(reason run.Reason) run.Event {
	return run.Event{Stopping: run.End(reason, fault.Usage, "stopped", "it was stopped")}
}

func finished() run.Event { return run.Event{Finished: &run.Ending{Reason: run.FinalAnswer}} }

func success() contract.Outcome { return contract.Outcome{Status: contract.Succeeded} }

func refusal(code string) contract.Outcome {
	return contract.Reject(fault.Conflict, code, "it was refused", "")
}

func outage() contract.Outcome { return contract.Retry(fault.Infrastructure, "throttled", "try later") }

func doubt() contract.Outcome { return contract.Unknown(contract.NeedsHuman) }
