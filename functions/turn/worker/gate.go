package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// A write whose resource is stuck, and not just in use, looks again after this long.
const stuckFor = 30 * time.Second

func (d *driver) gatekeeper() gate.Gate {
	return gate.Gate{State: d.state, Offered: d.spec.Tools, Agent: d.agent, Placeholders: d.placeholders, Age: d.spec.Bounds.Age}
}

// gate rules on calls. A write is granted only once it is next, so that one
// which waits reserves nothing, and policy sees what the writes before it did.
func (d *driver) gate(ctx context.Context, calls []*run.Call) error {
	need := d.timeFor(calls)
	if slices.ContainsFunc(calls, func(call *run.Call) bool { return d.cfg.Tools[call.Name].Effect != nil }) {
		need *= 2 // A grant is used by the worker that makes it.
	}
	timeout, ok := d.life.grant(need)
	if !ok {
		return d.handOver(ctx)
	}
	d.gatherEvidence()
	answers := concurrently(ctx, min(timeout, d.timeFor(calls)), calls, d.prepare)
	grantNext := func() error { return nil }
	for i, call := range calls {
		if answers[i].Status != contract.Succeeded {
			d.record(d.frame().Answered(call, answers[i]))
			continue
		}
		evidence, err := d.evidence(ctx, call, *answers[i].Prepared)
		if err != nil {
			return err
		}
		switch ruling, outcome := d.gatekeeper().Rule(call, evidence, d.now()); {
		case outcome != nil && outcome.Status == contract.AlreadyApplied && d.cfg.Tools[call.Name].SetsState():
			if call == d.state.Open()[0] { // Otherwise a call before it can still change that state.
				d.affirm(ctx, call, evidence, ruling, *outcome)
			}
		case ruling.Ticket == nil:
			if err := d.recordRuling(ctx, call, evidence, ruling, outcome); err != nil {
				return err
			}
		case call == d.state.Open()[0]:
			grantNext = func() error { return d.grant(ctx, call, evidence, ruling) }
		}
	}
	return grantNext()
}

func (d *driver) evidence(ctx context.Context, call *run.Call, prepared contract.Prepared) (gate.Evidence, error) {
	proposed := d.gatekeeper().Proposed(call)
	later, err := d.later(ctx, call)
	return gate.Evidence{Prepared: prepared, Origins: d.tracer.Trace(d.agent.Tools[call.Name], prepared.Arguments, proposed), Later: later}, err
}

// later counts the messages since the request, if a person has decided the call.
func (d *driver) later(ctx context.Context, call *run.Call) (int, error) {
	if call.Decision == nil {
		return 0, nil
	}
	return d.cfg.Journal.Later(ctx, d.head)
}

func (d *driver) prepare(ctx context.Context, call *run.Call) core.Answer {
	g := d.gatekeeper()
	arguments, rejection := g.Screen(call)
	if rejection != nil {
		return core.Answer{Response: contract.Response{Outcome: *rejection}}
	}
	if !g.Agent.Tools[call.Name].Prepares {
		return core.Answer{Response: contract.Response{Outcome: contract.Outcome{Status: contract.Succeeded}, Prepared: &contract.Prepared{Arguments: arguments}}}
	}
	request := d.about(contract.Prepare, call)
	request.Arguments = arguments
	if call.Repeats != nil {
		request.Repeats = call.Repeats.Key
	}
	answer := d.invoke(ctx, request)
	if answer.Status != contract.Succeeded || answer.Prepared.Blocker == nil {
		return answer
	}
	// The blocker's own run may be gone. Whatever this finds, the next prepare will see it.
	blocker := answer.Prepared.Blocker
	found := d.invoke(ctx, contract.Request{Op: contract.Reconcile, Tool: blocker.Tool, Call: blocker.Call, Ticket: &blocker.Ticket})
	answer.Response = contract.Response{Outcome: contract.Retry(fault.Conflict, gate.CodeBusy, "an earlier write to the same resource has not been settled yet")}
	if inFlight := found.SettlesBy.After(d.now()) && found.SettlesBy.Sub(d.now()) <= contract.MaxTimeout; found.Status == contract.Uncertain && !inFlight {
		answer.Error.RetryAfterMS = stuckFor.Milliseconds()
	}
	return answer
}

// affirm ends a call that finds its state already set, once the tool has noted that it was asked for again.
func (d *driver) affirm(ctx context.Context, call *run.Call, evidence gate.Evidence, ruling run.Ruling, outcome contract.Outcome) {
	ctx, cancel := context.WithTimeout(ctx, d.timeFor([]*run.Call{call}))
	defer cancel()
	request := d.about(contract.Reconcile, call)
	request.Ticket = evidence.Ticket
	answer := d.invoke(ctx, request)
	if answer.Applied() {
		d.record(run.Event{Call: call.Number, Ruled: &ruling})
		d.record(core.Resolve(call, outcome))
		return
	}
	answer.Outcome = contract.Retry(answer.Error.Category, answer.Error.Code, answer.Error.SafeMessage) // Nothing was sent, so nothing is in doubt.
	d.record(d.frame().Answered(call, answer))
}

// grant commits a write's ruling with its reservations, or escalates it if a ceiling has no room.
func (d *driver) grant(ctx context.Context, call *run.Call, evidence gate.Evidence, ruling run.Ruling) error {
	if barred, err := d.barred(ctx, call, evidence, ruling); barred || err != nil {
		return err
	}
	err := d.holdWith(ctx, run.Event{Call: call.Number, Ruled: &ruling})
	breach, breached := errors.AsType[*journal.Breach](err)
	if !breached {
		return err
	}
	evidence.Breached = breach.Ceiling
	ruling, outcome := d.gatekeeper().Rule(call, evidence, d.now())
	return d.recordRuling(ctx, call, evidence, ruling, outcome)
}

func (d *driver) recordRuling(ctx context.Context, call *run.Call, evidence gate.Evidence, ruling run.Ruling, outcome *contract.Outcome) error {
	if outcome == nil {
		if barred, err := d.barred(ctx, call, evidence, ruling); barred || err != nil {
			return err
		}
		if room, err := d.roomToAsk(ctx, call, ruling); !room || err != nil {
			return err
		}
	}
	d.record(run.Event{Call: call.Number, Ruled: &ruling})
	if outcome != nil {
		d.record(core.Resolve(call, *outcome))
	}
	return nil
}
