package journal

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"interlock/internal/base/digest"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/fault"
)

// openApproval is what the head needs to take an approval out of its
// indexes: the tenant's inbox, the claims by subject, and those open on a resource.
type openApproval struct {
	ID string `json:"id"`
	// Inbox is empty for a confirmation, which has no place there, no card and no workflow.
	Inbox    string `json:"inbox"`
	Subject  string `json:"subject"`
	Resource string `json:"resource,omitempty"`
}

func approvalKey(tenant, id string) store.Key {
	return store.Key{Partition: "approval#" + digest.Of(tenant, id), Sort: "approval"}
}

func inboxKey(tenant, sort string) store.Key {
	return store.Key{Partition: "inbox#" + digest.Of(tenant), Sort: sort}
}

func resourceKey(resource, sort string) store.Key {
	return store.Key{Partition: "awaiting#" + resource, Sort: sort}
}

// WaitsFor reports whether an approval of the run's is still open.
func (h Head) WaitsFor(approvalID string) bool {
	return slices.ContainsFunc(h.Approvals, func(open openApproval) bool { return open.ID == approvalID })
}

// sync makes the indexes show exactly what is now put to people, and puts each change in the outbox.
func (j Approvals) sync(ctx context.Context, tx *transaction, head *Head, change Change) error {
	waiting := slices.Concat(change.State.Approvals(), change.State.Referrals())
	var open []openApproval
	for _, was := range head.Approvals {
		if slices.ContainsFunc(waiting, func(a run.Approval) bool { return a.ID == was.ID }) {
			open = append(open, was)
		} else if err := j.close(ctx, tx, head, was, change); err != nil {
			return err
		}
	}
	for i, a := range waiting {
		if head.WaitsFor(a.ID) {
			continue
		}
		open = append(open, openOne(tx, head, a, i))
	}
	head.Approvals = open
	return nil
}

// openOne stores the approval that is at some place among its run's.
func openOne(tx *transaction, head *Head, a run.Approval, place int) openApproval {
	put(tx, approvalKey(head.Caller.Tenant, a.ID), store.Any, a)
	head.Asked = withLatest(head.Asked, a.ID)
	if a.ResourceKey == "" && a.Kind != run.AboutOutcome {
		put(tx, askedReadsKey(head.Caller), store.Any, true)
	}
	if a.IsConfirmation() {
		return openApproval{ID: a.ID, Subject: a.Subject}
	}
	inbox := fmt.Sprintf("%019d.%02d.%s", a.CreatedAt.UnixNano(), place, a.ID)
	put(tx, inboxKey(head.Caller.Tenant, inbox), store.Any, a.ID)
	if a.ResourceKey != "" {
		put(tx, resourceKey(a.ResourceKey, inbox), store.Any, a.ID)
	}
	head.enqueue(OutboxEntry{ApprovalID: a.ID})
	return openApproval{ID: a.ID, Inbox: inbox, Subject: a.Subject, Resource: a.ResourceKey}
}

// close remembers how an asking ended, so that asking again need not trouble anyone, and a decision that came too late is not shown as standing.
func (j Approvals) close(ctx context.Context, tx *transaction, head *Head, closed openApproval, change Change) error {
	if closed.Inbox != "" {
		tx.delete(inboxKey(head.Caller.Tenant, closed.Inbox))
		head.enqueue(OutboxEntry{ApprovalID: closed.ID, Closed: true})
	}
	if closed.Resource != "" {
		tx.delete(resourceKey(closed.Resource, closed.Inbox))
	}
	ending := &run.Decision{ApprovalID: closed.ID, Choice: run.Withdraw, At: change.Now}
	for _, event := range change.Events {
		if event.Decided != nil && event.Decided.ApprovalID == closed.ID {
			ending = event.Decided
		}
	}
	aboutOutcome := slices.ContainsFunc(change.State.Calls(), func(c *run.Call) bool {
		return c.Referral != nil && (c.Referral.ID == closed.ID || slices.Contains(c.Superseded, closed.ID))
	})
	if aboutOutcome {
		return nil
	}
	if ending.Choice == run.Expire || ending.Choice == run.Withdraw {
		lapsed := map[string]run.Choice{closed.ID: ending.Choice}
		maps.Copy(lapsed, head.Lapsed)
		head.Lapsed = lapsed
	}
	return j.release(ctx, tx, closed.Subject, ending, change.State)
}

// maxRelated bounds what is shown beside an approval.
const maxRelated = 20

// SameResource returns the other approvals that are open on an approval's resource, oldest first.
func (j Approvals) SameResource(ctx context.Context, tenant string, approval run.Approval) ([]run.Approval, error) {
	if approval.ResourceKey == "" {
		return nil, nil
	}
	query := store.Query{Partition: resourceKey(approval.ResourceKey, "").Partition}
	open, _, err := list(ctx, j.table, query, Page{Limit: maxRelated + 1}, func(ctx context.Context, id string) (run.Approval, error) {
		return j.Get(ctx, tenant, id)
	})
	open = slices.DeleteFunc(open, func(a run.Approval) bool { return a.ID == approval.ID })
	return open[:min(maxRelated, len(open))], err
}

// Get returns one of a tenant's approvals, open or closed.
func (j Approvals) Get(ctx context.Context, tenant, id string) (run.Approval, error) {
	approval, rev, err := record.Get[run.Approval](ctx, j.table, approvalKey(tenant, id))
	if err == nil && rev == store.Absent {
		err = fault.New(fault.NotFound, fault.CodeApprovalNotFound, "there is no such approval")
	}
	return approval, err
}
