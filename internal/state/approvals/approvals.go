// Package approvals is where people decide approvals. The API and Slack both come
// here, so who may decide what is written once.
package approvals

import (
	"context"

	"golang.org/x/sync/errgroup"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/backend"
)

// Service shows and decides the approvals of a backend.
type Service struct{ backend.Backend }

// Case looks up one of a tenant's approvals.
func (s Service) Case(ctx context.Context, tenant, id string) (views.Case, error) {
	approval, err := s.Journal.Approvals.Get(ctx, tenant, id)
	if err != nil {
		return views.Case{}, err
	}
	return s.caseOf(ctx, approval)
}

func (s Service) caseOf(ctx context.Context, approval run.Approval) (views.Case, error) {
	// The head is read first, or a decision that the run had just acted on would look like a withdrawal.
	head, err := s.Journal.Head(ctx, approval.RunID)
	if err != nil {
		return views.Case{}, err
	}
	thread, err := s.Viewer().Thread(ctx, head)
	if err != nil {
		return views.Case{}, err
	}
	if approval.IsConfirmation() {
		approval = approval.WithoutFacts()
	}
	c := views.Case{Approval: approval.With(thread), Open: head.WaitsFor(approval.ID), Erasing: head.Erasing, Messages: thread.Later}
	var reads errgroup.Group
	reads.Go(func() (err error) {
		c.Decision, err = s.Decisions.Get(ctx, c.ID)
		return err
	})
	reads.Go(func() (err error) {
		c.ApprovedBy, err = s.Decisions.ApprovedBy(ctx, c.ID, c.Later)
		return err
	})
	reads.Go(func() (err error) {
		c.Card, err = s.Cards.Get(ctx, c.ID)
		return err
	})
	if c.Open && !c.IsConfirmation() {
		reads.Go(func() (err error) {
			c.SameResource, err = s.related(ctx, head.Caller.Tenant, approval)
			return err
		})
	}
	err = reads.Wait()
	return c.At(s.Now(), head.Lapsed[c.ID]), err
}

func (s Service) related(ctx context.Context, tenant string, approval run.Approval) (related []views.Related, err error) {
	others, err := s.Journal.Approvals.SameResource(ctx, tenant, approval)
	for _, other := range others {
		r := views.Related{ID: other.ID, Tool: other.Tool, CreatedAt: other.CreatedAt}
		if other.ApproverRole == approval.ApproverRole {
			r.Requester, r.Arguments, r.Preview = other.Requester.ID, other.Arguments, other.Preview
		}
		related = append(related, r)
	}
	return related, err
}
