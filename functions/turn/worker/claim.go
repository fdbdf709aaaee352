package worker

import (
	"context"

	"interlock/internal/domain/core"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// barred ends or puts off a call that people have already been asked about, and reports whether it did. Otherwise a call that asks them claims its subject.
func (d *driver) barred(ctx context.Context, call *run.Call, evidence gate.Evidence, ruling run.Ruling) (bool, error) {
	earlier, outcome, err := d.claim(ctx, call, evidence, ruling)
	if err != nil || outcome == nil {
		return false, err
	}
	if outcome.Error.Code == run.CodePending && d.cfg.Tools[call.Name].SetsState() {
		if call != d.state.Open()[0] {
			return true, nil // A call before it can still change that state, so it waits for its turn.
		}
		outcome, err = d.joinAsking(ctx, call, earlier, outcome)
		if err != nil {
			return false, err
		}
	}
	if outcome.Error.RetryClass == contract.Retryable {
		d.record(d.frame().Answered(call, core.Answer{Response: contract.Response{Outcome: *outcome}}))
		return true, nil
	}
	ruling.Barred, ruling.Approval, ruling.Ticket, ruling.Charges = true, nil, nil, nil
	d.record(run.Event{Call: call.Number, Ruled: &ruling})
	d.record(core.Resolve(call, *outcome))
	return true, nil
}

// claim returns the earlier asking about a call's subject, and the call's outcome if that bars it.
func (d *driver) claim(ctx context.Context, call *run.Call, evidence gate.Evidence, ruling run.Ruling) (earlier journal.Claim, outcome *contract.Outcome, err error) {
	g := d.gatekeeper()
	subject := g.Subject(call, evidence)
	bars := func(found journal.Claim) (bool, error) {
		err := d.addRefusal(ctx, &found)
		earlier, outcome = found, g.Bars(call, ruling, subject, found, d.now())
		return outcome != nil, err
	}
	if ruling.Approval != nil {
		err = d.cfg.Journal.Claim(ctx, *ruling.Approval, bars)
		return earlier, outcome, err
	}
	found, err := d.claimOn(ctx, subject, ruling.Ticket == nil)
	if err == nil {
		_, err = bars(found)
	}
	return earlier, outcome, err
}

// joinAsking moves another run's open question about a state up to this call's place in the order. Otherwise
// a different state that was asked for in between would win. The call is pending only if the question was still open.
func (d *driver) joinAsking(ctx context.Context, call *run.Call, earlier journal.Claim, pending *contract.Outcome) (*contract.Outcome, error) {
	if earlier.RunID == d.head.ID {
		return pending, nil
	}
	if err := d.hold(ctx); err != nil {
		return nil, err
	}
	joined, err := d.cfg.Journal.Join(ctx, d.head.Caller, earlier, d.state.PlaceOf(call), d.now())
	if fault.Transient(err) {
		return nil, err
	}
	if !joined {
		return new(contract.Retry(fault.Conflict, gate.CodeBusy, "an earlier request for the same state is being settled")), nil
	}
	d.wake(ctx, earlier.RunID)
	return pending, nil
}

// claimOn spares reads the look-up unless a read of the caller's has ever been put to a person.
func (d *driver) claimOn(ctx context.Context, subject string, read bool) (journal.Claim, error) {
	if read && d.askedAboutReads == nil {
		asked, err := d.cfg.Journal.AskedAboutReads(ctx, d.head.Caller)
		if err != nil {
			return journal.Claim{}, err
		}
		d.askedAboutReads = &asked
	}
	if read && !*d.askedAboutReads && !d.state.Intervened {
		return journal.Claim{}, nil
	}
	return d.cfg.Journal.ClaimOn(ctx, subject)
}

// addRefusal adds a no that the asking run has not read yet, or ended without reading.
func (d *driver) addRefusal(ctx context.Context, claim *journal.Claim) error {
	if claim.ApprovalID == "" || (claim.Declined != nil && claim.Declined.Refuses()) {
		return nil
	}
	decision, err := d.cfg.Decisions.Get(ctx, claim.ApprovalID)
	if decision != nil && decision.Choice == run.Reject {
		claim.Declined = decision
	}
	return err
}
