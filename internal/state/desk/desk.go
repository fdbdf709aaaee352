// Package desk is where people decide approvals. The API and Slack both come
// here, so who may decide what is written once.
package desk

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"interlock/internal/base/digest"
	"interlock/internal/base/metric"
	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
	"interlock/internal/state/card"
	"interlock/internal/state/decision"
	"interlock/internal/state/journal"
	"interlock/internal/state/queue"
	"interlock/internal/state/workflow"
	"interlock/shared/contract"
)

// Desk is every effect that deciding has.
type Desk struct {
	Tools contract.Catalog
	// Secrets are kept out of the requester's words.
	Secrets   redact.Secrets
	Journal   *journal.Journal
	Decisions *decision.Book
	Cards     *card.Board
	Workflow  workflow.Workflow
	Queue     queue.Queue
	Now       func() time.Time
	Log       *slog.Logger
	Metrics   metric.Sink
}

// Viewer shows the desk's runs.
func (d Desk) Viewer() journal.Viewer {
	return journal.Viewer{Journal: d.Journal, Tools: d.Tools, Secrets: d.Secrets}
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
	// Withdrawn needs no answer any more: its run stopped, its caller took it back, or its tool found out what had happened.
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

	// open is set while its run has yet to act on any decision.
	open bool
	// erasing is set once its requester is to be erased.
	erasing bool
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
func (c Case) Version() string {
	version := fmt.Sprintf("%s/%d", c.Status, len(c.ApprovedBy))
	if c.Status != Pending || c.Later+len(c.SameResource) == 0 {
		return version
	}
	beside := []string{c.Digest}
	for _, other := range c.SameResource {
		beside = append(beside, other.ID)
	}
	return version + "/" + digest.Of(beside...)
}

// Case looks up one of a tenant's approvals.
func (d Desk) Case(ctx context.Context, tenant, id string) (Case, error) {
	approval, err := d.Journal.Approval(ctx, tenant, id)
	if err != nil {
		return Case{}, err
	}
	return d.caseOf(ctx, approval)
}

func (d Desk) caseOf(ctx context.Context, approval run.Approval) (Case, error) {
	// The head is read first, or a decision that the run had just acted on would look like a withdrawal.
	head, err := d.Journal.Head(ctx, approval.RunID)
	if err != nil {
		return Case{}, err
	}
	thread, err := d.Viewer().Thread(ctx, head)
	if err != nil {
		return Case{}, err
	}
	if approval.Kind == run.Outcome {
		thread.Later, thread.Unshown = 0, 0 // What was said later does not change what happened.
	}
	c := Case{Approval: approval.With(thread), open: head.WaitsFor(approval.ID), erasing: head.Erasing}
	var reads errgroup.Group
	reads.Go(func() (err error) { c.Decision, err = d.Decisions.Get(ctx, c.ID); return err })
	reads.Go(func() (err error) { c.ApprovedBy, err = d.Decisions.ApprovedBy(ctx, c.ID, c.Later); return err })
	reads.Go(func() (err error) { c.Card, err = d.Cards.Get(ctx, c.ID); return err })
	if c.open {
		reads.Go(func() (err error) { c.SameResource, err = d.related(ctx, head.Caller.Tenant, approval); return err })
	}
	err = reads.Wait()
	return c.at(d.Now(), head.Lapsed[c.ID]), err
}

// at gives a case its status. lapse is how its run closed it, if it did so without a decision.
func (c Case) at(now time.Time, lapse run.Choice) Case {
	if lapse != "" && c.Decision != nil && c.Decision.Choice != run.Reject {
		c.Decision = nil // A yes came too late to count. A no stands whenever it came.
	}
	switch {
	case c.Decision != nil:
		c.Status, c.ApprovedBy = Decided, c.Decision.ApprovedBy
	case lapse == run.Withdraw:
		c.Status = Withdrawn
	case lapse == run.Expire, c.Expired(now), c.open && !c.ClosesAt.IsZero() && !now.Before(c.ClosesAt):
		c.Status = Expired
	case c.open:
		c.Status = Pending
	default:
		c.Status = Withdrawn
	}
	return c
}

func (d Desk) related(ctx context.Context, tenant string, approval run.Approval) (related []Related, err error) {
	others, err := d.Journal.SameResource(ctx, tenant, approval)
	for _, other := range others {
		r := Related{ID: other.ID, Tool: other.Tool, CreatedAt: other.CreatedAt}
		if other.ApproverRole == approval.ApproverRole {
			r.Requester, r.Arguments, r.Preview = other.Requester.ID, other.Arguments, other.Preview
		}
		related = append(related, r)
	}
	return related, err
}
