package desk

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/workflow"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// announceTimeout leaves Slack its answer in time.
const announceTimeout = 700 * time.Millisecond

// Ballot is one person's answer.
type Ballot struct {
	Choice run.Choice `json:"decision"`
	// Digest is that of the action which they were shown.
	Digest string `json:"digest"`
	Reason string `json:"reason,omitempty"`
	// Arguments go with an edit, and replace the call's.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Receipt is the decision that stands, or an approval that needs more people.
type Receipt struct {
	run.Decision
	Awaiting int `json:"awaiting_approvers,omitempty"`
}

// Decide records a ballot, and then tells the workflow and the run. Repeating it is harmless.
func (d Desk) Decide(ctx context.Context, caller actor.Actor, id string, ballot Ballot) (Receipt, error) {
	c, err := d.Case(ctx, caller.Tenant, id)
	if err != nil {
		return Receipt{}, err
	}
	if err := mayDecide(caller, c.Approval); err != nil {
		return Receipt{}, err
	}
	if ballot, err = d.accept(c.Approval, ballot); err != nil {
		return Receipt{}, err
	}
	if c.Status != Pending && c.Status != Decided {
		return Receipt{}, errClosed(c)
	}
	ref := workflow.Ref{Tenant: caller.Tenant, RunID: c.RunID, ApprovalID: id}
	seen, _ := c.Seen(ballot.Digest)
	if seen < c.Later && c.Status == Pending && ballot.Choice != run.Reject {
		d.announce(ctx, ref) // The card is out of date.
		return Receipt{}, errUnseen(c)
	}

	choice := run.Decision{
		ApprovalID: id, Choice: ballot.Choice, Digest: c.ActionDigest, Seen: seen, By: caller.ID, At: d.Now().UTC(), UseBy: c.UseBy(),
		Reason: d.Secrets.Text(ballot.Reason), Arguments: ballot.Arguments, KeepUntil: c.KeepUntil(d.Now().UTC()),
	}
	if c.Kind == run.Outcome {
		choice.AskedAt = c.CreatedAt
	}
	if c.erasing {
		choice = choice.Wordless()
	}
	standing, final, err := d.Decisions.Cast(ctx, choice, c.Approvers)
	if err != nil {
		return Receipt{}, err
	}
	if standing.Choice != ballot.Choice || !bytes.Equal(standing.Arguments, ballot.Arguments) {
		return Receipt{}, errDecided(standing)
	}
	if err := d.confirmNo(ctx, c, standing); err != nil {
		return Receipt{}, err
	}
	if err := d.confirm(ctx, caller.Tenant, c); err != nil {
		return Receipt{}, err
	}
	d.announce(ctx, ref)
	if !final {
		return Receipt{Decision: standing, Awaiting: c.Approvers - len(standing.ApprovedBy)}, nil
	}
	return Receipt{Decision: standing}, nil
}

// confirmNo promises nothing for a rejection whose approval has lapsed. It bars only what is asked after it was stored.
func (d Desk) confirmNo(ctx context.Context, c Case, standing run.Decision) error {
	if standing.Choice != run.Reject {
		return nil
	}
	head, err := d.Journal.Head(ctx, c.RunID)
	if head.Lapsed[c.ID] != "" {
		return fault.New(fault.Conflict, "rejection_late",
			"your rejection is recorded, but the approval had just closed, and the action may have been asked for again; reject any new approval of it too")
	}
	return err
}

// confirm keeps a decision from being acknowledged if it was stored so late that the run may have given up on it.
func (d Desk) confirm(ctx context.Context, tenant string, c Case) error {
	const clockSkew = 2 * time.Second
	deadline := c.ExpiresAt.Add(run.ExpiryGrace - clockSkew)
	if !c.ClosesAt.IsZero() {
		deadline = c.ClosesAt
	}
	if c.Kind == run.Outcome || d.Now().Before(deadline) {
		return nil
	}
	switch now, err := d.Case(ctx, tenant, c.ID); {
	case err != nil:
		return err
	case now.Status != Decided:
		return errClosed(now)
	case now.open:
		d.announce(ctx, workflow.Ref{Tenant: tenant, RunID: c.RunID, ApprovalID: c.ID})
		return fault.New(fault.Infrastructure, "decision_unconfirmed", "the approval expired while this was being stored; send it again to learn whether it counted")
	default:
		return nil
	}
}

// announce may fail: the decision is stored, the run has a due time, and it nudges the workflow itself.
func (d Desk) announce(ctx context.Context, ref workflow.Ref) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), announceTimeout)
	defer cancel()
	var group sync.WaitGroup
	group.Go(func() {
		if err := d.Workflow.Nudge(ctx, ref); err != nil {
			d.Log.Warn("workflow not nudged; the run will do it", "run_id", ref.RunID, "error", err)
		}
	})
	if err := d.Queue.Wake(ctx, ref.RunID); err != nil {
		d.Log.Warn("wake-up not sent; the sweep will send another", "run_id", ref.RunID, "error", err)
	}
	group.Wait()
}
