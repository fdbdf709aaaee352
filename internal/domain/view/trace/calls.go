package trace

import (
	"cmp"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// beginCalls opens a span for each call of the latest reply.
func (t *Tracer) beginCalls() {
	calls := t.state.Calls()
	for _, call := range calls {
		s := t.begin(slot{Call, call.Number}, "execute_tool "+UnknownTool, t.event.At)
		s.CallName, s.Tool = t.state.NameOf(call), UnknownTool
		s.ID, s.Usage.CostMicroUSD = CallID(s.CallName), t.state.Steps[call.Step-1].CostMicroUSD/int64(len(calls))
	}
	clear(t.doubted)
}

func (t *Tracer) addToCall(call *run.Call) {
	e, whole := t.event, t.open[slot{Call, call.Number}]
	if whole != nil && call.Named() {
		whole.Tool, whole.Name = call.Name, "execute_tool "+call.Name
	}
	switch {
	case e.Ruled != nil:
		t.rule(call, *e.Ruled)
	case e.Decided != nil:
		t.end(slot{Approval, call.Number}, e.Decided.At, string(e.Decided.Choice), "")
		t.begin(slot{Queue, call.Number}, "queue", e.Decided.At)
		t.end(slot{Queue, call.Number}, e.At, "", "")
	case e.Delegated != nil:
		whole.Ref = *e.Delegated
	case e.Deferred != nil:
		t.attempt(call, e.Deferred.Outcome)
	case e.Resolved != nil:
		t.attempt(call, *e.Resolved)
		t.end(slot{Approval, call.Number}, e.At, "withdrawn", "")
		whole.Retries = call.Tries
		t.end(slot{Call, call.Number}, e.At, string(e.Resolved.Status), codeOf(*e.Resolved))
	case e.Referred != nil:
		s := t.begin(slot{Referral, call.Number}, "referral", e.At) // Its call's span has ended.
		s.Tool, s.CallName, s.Ref = call.Name, t.state.NameOf(call), e.Referred.ID
		s.Parent = CallID(s.CallName)
	case e.Settled != nil:
		t.end(slot{Referral, call.Number}, e.At, string(e.Settled.Status), "")
	}
}

func (t *Tracer) rule(call *run.Call, ruling run.Ruling) {
	gate := t.begin(slot{Gate, call.Number}, "gate", t.event.At.Add(-t.event.Took))
	gate.Ref, gate.Rules = ruling.ID, ruling.Rules
	t.end(slot{Gate, call.Number}, t.event.At, string(ruling.Verdict), "")
	if ruling.Approval != nil {
		t.begin(slot{Approval, call.Number}, "approval", t.event.At).Ref = ruling.Approval.ID
	}
}

// attempt is a span only if the event says that a tool was invoked.
func (t *Tracer) attempt(call *run.Call, outcome contract.Outcome) {
	invoked := t.event.Invoked
	if invoked == nil {
		return
	}
	t.begin(slot{Attempt, call.Number}, string(invoked.Op), t.event.At.Add(-invoked.Took)).Reconciles = t.doubted[call.Number]
	t.end(slot{Attempt, call.Number}, t.event.At, string(outcome.Status), codeOf(outcome))
	t.doubted[call.Number] = outcome.Status == contract.Uncertain
}

func codeOf(outcome contract.Outcome) string { return cmp.Or(outcome.Error, &contract.Error{}).Code }
