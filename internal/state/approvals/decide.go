package approvals

import (
	"bytes"
	"context"
	"sync"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/workflow"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// announceTimeout leaves Slack its answer in time.
const announceTimeout = 700 * time.Millisecond

// Decide records a ballot, and then tells the workflow and the run. Repeating it is harmless.
func (s Service) Decide(ctx context.Context, caller actor.Actor, id string, ballot views.Ballot) (views.Receipt, error) {
	c, err := s.Case(ctx, caller.Tenant, id)
	if err != nil {
		return views.Receipt{}, err
	}
	if err := mayDecide(caller, c.Approval); err != nil {
		return views.Receipt{}, err
	}
	ballot, err = s.accept(c.Approval, ballot)
	if err != nil {
		return views.Receipt{}, err
	}
	if c.Status != views.Pending && c.Status != views.Decided {
		return views.Receipt{}, errClosed(c)
	}
	seen, _ := c.Seen(ballot.Digest)
	if seen < c.Later && c.Status == views.Pending && ballot.Choice != run.Reject {
		s.announce(ctx, caller.Tenant, c) // The card is out of date.
		return views.Receipt{}, errUnseen(c)
	}

	choice := run.Decision{
		ApprovalID: id, Choice: ballot.Choice, Digest: c.ActionDigest, Seen: seen, By: caller.ID, At: s.Now(), UseBy: c.UseBy(),
		Reason: s.Secrets.Text(ballot.Reason), Arguments: ballot.Arguments, KeepUntil: c.KeepUntil(s.Now()),
	}
	if c.Kind == run.AboutOutcome {
		choice.AskedAt = c.CreatedAt
	}
	if c.IsConfirmation() {
		choice.ByRequester, choice.Seen = true, c.Messages
	}
	if c.Erasing {
		choice = choice.Wordless()
	}
	standing, final, err := s.Decisions.Cast(ctx, c.RunID, choice, c.Approvers)
	if err != nil {
		return views.Receipt{}, err
	}
	if standing.Choice != ballot.Choice || !bytes.Equal(standing.Arguments, ballot.Arguments) {
		return views.Receipt{}, errDecided(standing)
	}
	if err := s.acknowledgeNo(ctx, c, standing); err != nil {
		return views.Receipt{}, err
	}
	if err := s.acknowledge(ctx, caller.Tenant, c); err != nil {
		return views.Receipt{}, err
	}
	s.announce(ctx, caller.Tenant, c)
	if !final {
		return views.Receipt{Decision: standing, Awaiting: c.Approvers - len(standing.ApprovedBy)}, nil
	}
	return views.Receipt{Decision: standing}, nil
}

// acknowledgeNo promises nothing for a rejection whose approval has lapsed. It bars only what is asked after it was stored.
func (s Service) acknowledgeNo(ctx context.Context, c views.Case, standing run.Decision) error {
	if standing.Choice != run.Reject || standing.ByRequester {
		return nil
	}
	head, err := s.Journal.Head(ctx, c.RunID)
	if head.Lapsed[c.ID] != "" {
		return fault.New(fault.Conflict, "rejection_late",
			"your rejection is recorded, but the approval had just closed, and the action may have been asked for again; reject any new approval of it too")
	}
	return err
}

// acknowledge keeps a decision from being acknowledged if it was stored so late that the run may have given up on it.
func (s Service) acknowledge(ctx context.Context, tenant string, c views.Case) error {
	deadline := c.ExpiresAt.Add(run.ExpiryGrace - run.MaxSkew)
	if !c.ClosesAt.IsZero() {
		deadline = c.ClosesAt
	}
	if c.Kind == run.AboutOutcome || s.Now().Before(deadline) {
		return nil
	}
	switch now, err := s.Case(ctx, tenant, c.ID); {
	case err != nil:
		return err
	case now.Status != views.Decided:
		return errClosed(now)
	case now.Open:
		s.announce(ctx, tenant, c)
		return fault.New(fault.Infrastructure, "decision_unconfirmed", "the approval expired while this was being stored; send it again to learn whether it counted")
	default:
		return nil
	}
}

// announce may fail: the decision is stored with a reminder, and the run nudges the workflow itself.
func (s Service) announce(ctx context.Context, tenant string, c views.Case) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), announceTimeout)
	defer cancel()
	var group sync.WaitGroup
	if !c.IsConfirmation() {
		group.Go(func() {
			if err := s.Workflow.Nudge(ctx, workflow.Ref{Tenant: tenant, RunID: c.RunID, ApprovalID: c.ID}); err != nil {
				s.Log.Warn("workflow not nudged; the run will do it", "run_id", c.RunID, "error", err)
			}
		})
	}
	s.Wake(ctx, c.RunID)
	group.Wait()
}
