package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"interlock/internal/domain/core"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// gatekeeper gathers the evidence for gate.Decide, and carries out its verdicts.
type gatekeeper struct{ *session }

func (g *gatekeeper) gate(ctx context.Context, calls []*run.Call) error {
	need := g.timeFor(calls...)
	if slices.ContainsFunc(calls, func(call *run.Call) bool { return g.Tools[call.Name].Effect != nil }) {
		need *= 2 // A grant is used by the worker that makes it.
	}
	timeout, ok := g.life.grant(need)
	if !ok {
		return g.handOver(ctx)
	}
	prepared := concurrently(ctx, min(timeout, g.timeFor(calls...)), calls, g.prepare)
	// A write's grant ends its commit, so it goes behind the calls that are left.
	for i := 0; i < len(prepared); i++ {
		p := prepared[i]
		if p.Answer.Status != contract.Succeeded || p.Blocker != nil {
			g.step(p)
			continue
		}
		done, err := g.decide(ctx, p.Call, *p.Answer.Prepared, i == len(prepared)-1)
		if err != nil {
			return err
		}
		if !done {
			prepared = append(prepared, p)
		}
	}
	return nil
}

func (g *gatekeeper) prepare(ctx context.Context, call *run.Call) core.Preparation {
	p := core.Preparation{Call: call}
	switch arguments, rejection := g.run.Gate().Screen(call); {
	case rejection != nil:
		p.Answer.Outcome = *rejection
	case !g.Tools[call.Name].Prepares:
		p.Answer.Status, p.Answer.Prepared = contract.Succeeded, &contract.Prepared{Arguments: arguments}
	default:
		request := g.run.State.RequestAbout(contract.Prepare, call)
		request.Arguments, request.Repeats = arguments, cmp.Or(call.Repeats, &run.Repetition{}).Key
		p.Answer = g.invoke(ctx, request)
	}
	if p.Answer.Status == contract.Succeeded && p.Answer.Prepared.Blocker != nil {
		// The blocker's own run may be gone. Whatever this finds, the next prepare will see it.
		b := p.Answer.Prepared.Blocker
		p.Blocker = new(g.invoke(ctx, contract.Request{Op: contract.Reconcile, Tool: b.Tool, Call: b.Call, Ticket: &b.Ticket, Actor: g.run.State.Request.Actor}))
	}
	return p
}

// decide has a call decided until a verdict holds. Unless the call is the last, it leaves a write's grant undone.
func (g *gatekeeper) decide(ctx context.Context, call *run.Call, prepared contract.Prepared, last bool) (done bool, err error) {
	e := gate.Evidence{Prepared: prepared, Trace: g.run.Trace(call, prepared.Arguments)}
	if err := g.gather(ctx, call, &e); err != nil {
		return false, fmt.Errorf("gathering a call's evidence: %w", err)
	}
	for !done && err == nil {
		decision := g.run.Gate().Decide(call, e, g.Now())
		if decision.Verdict == gate.Grant && decision.Ruling.Ticket != nil && !last {
			return false, nil
		}
		done, err = g.carryOut(ctx, core.Decided{Call: call, Decision: decision}, &e)
	}
	return done, err
}

// carryOut reports whether a verdict held. If it did not, it has added the cause to the evidence.
func (g *gatekeeper) carryOut(ctx context.Context, d core.Decided, e *gate.Evidence) (held bool, err error) {
	switch d.Verdict {
	case gate.Grant:
		if d.Ruling.Ticket != nil {
			return g.grant(ctx, d, e)
		}
	case gate.Ask:
		if held, err := g.claim(ctx, d, e); !held || err != nil {
			return false, err
		}
	case gate.Affirm:
		request := g.run.State.RequestAbout(contract.Reconcile, d.Call)
		request.Ticket = e.Ticket
		d.Affirmation = g.invokeFor(ctx, d.Call, request)
	case gate.Join:
		return false, g.join(ctx, d.Call, e)
	case gate.Hold:
		limit, _ := g.Quotas.Of(quota.OpenApprovals)
		hold := g.run.AwaitRoomToAsk(limit)
		g.step(core.Chosen{Action: hold})
		return true, g.letGo(ctx, hold.Until)
	case gate.Shadow:
		if held, err := roomFor(g.Journal.Limits.Fits(ctx, g.run.Gate().Unreserved(), d.Ruling.Forgone.Charges), e); !held || err != nil {
			return false, err
		}
	case gate.Wait:
		return true, nil
	case gate.Deny, gate.Retry:
	}
	g.step(d)
	return true, nil
}

// grant commits a write's ruling with its charges.
func (g *gatekeeper) grant(ctx context.Context, d core.Decided, e *gate.Evidence) (held bool, err error) {
	return roomFor(g.store(ctx, g.leased(), g.run.Ready(g.Now(), &run.Event{Call: d.Call.Number, Ruled: &d.Ruling})), e)
}

// roomFor adds to the evidence the ceiling that an error names, if it names one.
func roomFor(err error, e *gate.Evidence) (held bool, _ error) {
	if fault.Is(err, fault.CodeCeilingReached) {
		e.Breached = fault.From(err).Message
		return false, nil
	}
	return true, err
}

// claim takes an approval's subject, and room among its user's approvals. Asking again about a call takes the first approval's room.
func (g *gatekeeper) claim(ctx context.Context, d core.Decided, e *gate.Evidence) (held bool, err error) {
	approval := *d.Ruling.Approval
	err = g.Journal.Approvals.Claim(ctx, approval, e.Earlier, d.Overruled)
	if errors.Is(err, store.ErrConflict) {
		return false, g.readClaim(ctx, approval.Subject, e)
	}
	limit, limited := g.Quotas.Of(quota.OpenApprovals)
	if err != nil || !limited {
		return true, err
	}
	if d.Call.Decision != nil {
		limit.Limit = math.MaxInt64
	}
	held, err = g.Journal.Approvals.TakeRoom(ctx, g.head, approval.ID, limit.Limit)
	e.NoRoomToAsk = !held
	return held, err
}

func (g *gatekeeper) join(ctx context.Context, call *run.Call, e *gate.Evidence) error {
	if err := g.hold(ctx); err != nil {
		return err
	}
	joined, err := g.Journal.Join(ctx, g.head.Caller, e.Earlier, g.run.State.PlaceOf(call), g.Now())
	if fault.Transient(err) {
		return fmt.Errorf("joining an earlier approval: %w", err)
	}
	e.Joined = &joined
	if joined {
		g.Wake(ctx, e.Earlier.RunID)
	}
	return nil
}

// gather adds what the tables know of a call. A read has no claim to look up unless one of the caller's has been put to a person.
func (g *gatekeeper) gather(ctx context.Context, call *run.Call, e *gate.Evidence) (err error) {
	e.Later, err = g.later(ctx, call)
	if err != nil || (e.Ticket == nil && !*g.askedAboutReads && !g.run.State.Intervened) {
		return err
	}
	return g.readClaim(ctx, g.run.Gate().Subject(call, *e), e)
}

func (g *gatekeeper) readClaim(ctx context.Context, subject string, e *gate.Evidence) (err error) {
	e.EarlierDecision = nil
	e.Earlier, err = g.Journal.Approvals.ClaimOn(ctx, subject)
	if err == nil && e.Earlier.ApprovalID != "" && !e.Earlier.Refused() {
		e.EarlierDecision, err = g.Decisions.Get(ctx, e.Earlier.ApprovalID)
	}
	return err
}

// later counts the messages since the request, if a person has decided a call.
func (s *session) later(ctx context.Context, call *run.Call) (int, error) {
	if call.Decision == nil {
		return 0, nil
	}
	return s.Journal.Conversations.Later(ctx, s.head)
}
