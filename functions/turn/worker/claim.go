package worker

import (
	"cmp"
	"context"

	"interlock/functions/turn/internal/core"
	"interlock/functions/turn/internal/gate"
	"interlock/shared/contract"
	"interlock/shared/journal"
	"interlock/shared/run"
)

// barred ends or puts off a call that people have already been asked about, and reports whether it did. Otherwise a call that asks them claims its subject.
func (d *driver) barred(ctx context.Context, call *run.Call, evidence gate.Evidence, ruling run.Ruling) (bool, error) {
	g, outcome := d.gatekeeper(), (*contract.Outcome)(nil)
	subject, ticket := g.Subject(call, evidence), *cmp.Or(evidence.Ticket, &contract.Ticket{})
	bars := func(earlier journal.Claim) (bool, error) {
		outcome = nil
		if err := d.addRefusal(ctx, &earlier); err != nil {
			return false, err
		}
		if overtaken, err := d.overtaken(ctx, call, ticket, earlier); overtaken || err != nil {
			return false, err
		}
		outcome = g.Bars(call, ruling, subject, earlier, d.now())
		return outcome != nil, nil
	}
	var err error
	if ruling.Approval != nil {
		err = d.cfg.Journal.Claim(ctx, *ruling.Approval, ticket.ResourceRev, bars)
	} else {
		var earlier journal.Claim
		earlier, err = d.claimOn(ctx, subject, ruling.Ticket == nil)
		if err == nil {
			_, err = bars(earlier)
		}
	}
	if err != nil || outcome == nil {
		return false, err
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

// overtaken reports whether another state has been set, or asked for, since another run's open question about this one.
// To join that question would then put this request before the one that it means to replace.
func (d *driver) overtaken(ctx context.Context, call *run.Call, ticket contract.Ticket, earlier journal.Claim) (bool, error) {
	if !d.cfg.Tools[call.Name].SetsState() || !earlier.Open || earlier.Declined != nil || earlier.RunID == d.head.ID {
		return false, nil
	}
	open, err := d.cfg.Journal.SameResource(ctx, d.head.Caller.Tenant, run.Approval{ResourceKey: ticket.Resource})
	return earlier.ResourceRev != ticket.ResourceRev || (len(open) > 0 && open[len(open)-1].ID != earlier.ApprovalID), err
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
