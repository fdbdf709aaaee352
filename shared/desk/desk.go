// Package desk is where people decide approvals. The API and Slack both come
// here, so who may decide what is written once.
package desk

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"interlock/shared/actor"
	"interlock/shared/card"
	"interlock/shared/contract"
	"interlock/shared/decision"
	"interlock/shared/journal"
	"interlock/shared/metric"
	"interlock/shared/queue"
	"interlock/shared/run"
	"interlock/shared/workflow"
)

// Desk is every effect that deciding has.
type Desk struct {
	Tools     contract.Catalog
	Journal   *journal.Journal
	Decisions *decision.Book
	Cards     *card.Board
	Workflow  workflow.Workflow
	Queue     queue.Queue
	Now       func() time.Time
	Log       *slog.Logger
	Metrics   metric.Sink
}

// Status is where an approval is.
type Status string

const (
	// Pending can be decided.
	Pending Status = "pending"
	// Decided has a Decision.
	Decided Status = "decided"
	// Expired was not decided in time.
	Expired Status = "expired"
	// Withdrawn needs no answer any more: its run stopped, or its tool found out what had happened.
	Withdrawn Status = "withdrawn"
)

// Case is an approval and what has become of it.
type Case struct {
	run.Approval
	Status     Status        `json:"status"`
	ApprovedBy []string      `json:"approved_by,omitempty"`
	Decision   *run.Decision `json:"decided,omitempty"`
	Card       *card.Card    `json:"card,omitempty"`
	// SameResource are the other open approvals on its resource.
	SameResource []Related `json:"same_resource,omitempty"`
}

// Related is another open approval. One that needs another role gives only its ID, tool and time.
type Related struct {
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	CreatedAt time.Time       `json:"created_at"`
	Requester string          `json:"requester,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Preview   string          `json:"preview,omitempty"`
}

// Version changes whenever what people should see of the case does.
func (c Case) Version() string { return fmt.Sprintf("%s/%d", c.Status, len(c.ApprovedBy)) }

// Case looks up one of a tenant's approvals.
func (d Desk) Case(ctx context.Context, tenant, id string) (Case, error) {
	approval, err := d.Journal.Approval(ctx, tenant, id)
	if err != nil {
		return Case{}, err
	}
	// The head is read first, or a decision that the run had just acted on would look like a withdrawal.
	head, err := d.Journal.Head(ctx, approval.RunID)
	if err != nil {
		return Case{}, err
	}
	return d.caseOf(ctx, approval, head.WaitsFor(id))
}

func (d Desk) caseOf(ctx context.Context, approval run.Approval, open bool) (Case, error) {
	c := Case{Approval: approval}
	var reads errgroup.Group
	reads.Go(func() (err error) { c.Decision, err = d.Decisions.Get(ctx, c.ID); return err })
	reads.Go(func() (err error) { c.ApprovedBy, err = d.Decisions.ApprovedBy(ctx, c.ID); return err })
	reads.Go(func() (err error) { c.Card, err = d.Cards.Get(ctx, c.ID); return err })
	err := reads.Wait()
	switch {
	case c.Decision != nil:
		c.Status, c.ApprovedBy = Decided, c.Decision.ApprovedBy
	case c.Expired(d.Now()):
		c.Status = Expired
	case open:
		c.Status = Pending
	default:
		c.Status = Withdrawn
	}
	return c, err
}

// Pending lists what waits for a role that the caller holds, so a page can be short and still have a next.
func (d Desk) Pending(ctx context.Context, caller actor.Actor, page journal.Page) (cases []Case, next string, err error) {
	open, next, err := d.Journal.Approvals(ctx, caller.Tenant, page)
	if err != nil {
		return nil, "", err
	}
	open = slices.DeleteFunc(open, func(a run.Approval) bool { return HasRole(caller, a) != nil })
	cases = make([]Case, len(open))
	var reads errgroup.Group
	reads.SetLimit(8)
	for i, approval := range open {
		reads.Go(func() (err error) { cases[i], err = d.caseOf(ctx, approval, true); return err })
	}
	err = reads.Wait()
	return slices.DeleteFunc(cases, func(c Case) bool { return c.Status != Pending }), next, err
}
