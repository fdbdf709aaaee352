package trace

import (
	"cmp"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Confirmation names a span of the kind Approval in which it is the requester who is asked.
const Confirmation = "confirmation"

// Unsent names a span of the kind Attempt in which a tool was to send a call, and did not.
const Unsent = "unsent"

// beginCalls opens a span for each call of the latest reply.
func (t *Tracer) beginCalls() {
	calls := t.state.Calls()
	for _, call := range calls {
		s := t.begin(slot{Call, call.Number}, "execute_tool "+UnknownTool, t.event.At)
		s.CallName, s.Tool = t.state.NameOf(call), UnknownTool
		s.ID, s.Usage.CostMicroUSD = CallID(s.CallName), t.state.Steps[call.Step-1].CostMicroUSD/int64(len(calls))
	}
	clear(t.doubted)
	clear(t.sent)
}

func (t *Tracer) rule(call *run.Call, ruling run.Ruling) {
	gate := t.begin(slot{Gate, call.Number}, "gate", t.event.At.Add(-t.event.Took))
	gate.Ref, gate.Rules = ruling.ID, ruling.Rules
	t.end(slot{Gate, call.Number}, t.event.At, string(ruling.Verdict), "")
	if ruling.Approval != nil {
		name := "approval"
		if ruling.Approval.IsConfirmation() {
			name = Confirmation
		}
		t.begin(slot{Approval, call.Number}, name, t.event.At).Ref = ruling.Approval.ID
	}
}

// attempt is a span only if the event says that a tool was invoked.
func (t *Tracer) attempt(call *run.Call, outcome contract.Outcome) {
	invoked := t.event.Invoked
	if invoked == nil {
		return
	}
	t.begin(slot{Attempt, call.Number}, t.nameOf(call, outcome), t.event.At.Add(-invoked.Took)).Reconciles = t.doubted[call.Number]
	t.end(slot{Attempt, call.Number}, t.event.At, string(outcome.Status), codeOf(outcome))
	t.doubted[call.Number], t.sent[call.Number] = outcome.Status == contract.Uncertain, call.Attempt
}

// nameOf keeps "execute" for an invocation that sent the call, or may have been the first to. A tool that is told to execute can find no need to.
func (t *Tracer) nameOf(call *run.Call, outcome contract.Outcome) string {
	switch op, code := t.event.Invoked.Op, codeOf(outcome); {
	case op != contract.Execute:
		return string(op)
	case t.doubted[call.Number] && call.Attempt == t.sent[call.Number]:
		return string(contract.Reconcile)
	case outcome.Status == contract.AlreadyApplied, outcome.Status == contract.Rejected && (code == contract.CodeTicketVoid || code == fault.CodeToolThrottled):
		return Unsent
	default:
		return string(op)
	}
}

func codeOf(outcome contract.Outcome) string { return cmp.Or(outcome.Error, &contract.Error{}).Code }

func (t *Tracer) decide(call *run.Call, decision run.Decision) {
	t.end(slot{Approval, call.Number}, decision.At, string(decision.Choice), "")
	t.begin(slot{Queue, call.Number}, "queue", decision.At)
	t.end(slot{Queue, call.Number}, t.event.At, "", "")
}

func (t *Tracer) resolve(call *run.Call, outcome contract.Outcome) {
	t.attempt(call, outcome)
	t.end(slot{Approval, call.Number}, t.event.At, "withdrawn", "")
	t.open[slot{Call, call.Number}].Retries = call.Tries
	t.end(slot{Call, call.Number}, t.event.At, string(outcome.Status), codeOf(outcome))
}

func (t *Tracer) refer(call *run.Call, question run.Approval) {
	s := t.begin(slot{Referral, call.Number}, "referral", t.event.At) // Its call's span has ended.
	s.Tool, s.CallName, s.Ref = call.Name, t.state.NameOf(call), question.ID
	s.Parent = CallID(s.CallName)
}
