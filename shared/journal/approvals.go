package journal

import (
	"context"
	"fmt"
	"slices"

	"interlock/shared/digest"
	"interlock/shared/fault"
	"interlock/shared/record"
	"interlock/shared/run"
	"interlock/shared/store"
)

// openApproval is what the head needs to take an approval out of its two
// indexes: the tenant's inbox, and the claims by subject.
type openApproval struct {
	ID      string `json:"id"`
	Inbox   string `json:"inbox"`
	Subject string `json:"subject"`
}

func approvalKey(tenant, id string) store.Key {
	return store.Key{Partition: "approval#" + digest.Of(tenant, id), Sort: "approval"}
}

func inboxKey(tenant, sort string) store.Key {
	return store.Key{Partition: "inbox#" + digest.Of(tenant), Sort: sort}
}

// WaitsFor reports whether an approval of the run's is still open.
func (h Head) WaitsFor(approvalID string) bool {
	return slices.ContainsFunc(h.Approvals, func(open openApproval) bool { return open.ID == approvalID })
}

// syncApprovals makes the indexes show exactly what is now put to people, and leaves a notice of each change.
func syncApprovals(ctx context.Context, tx *transaction, head *Head, change Change) {
	waiting := slices.Concat(change.State.Approvals(), change.State.Referrals())
	var open []openApproval
	for _, was := range head.Approvals {
		if slices.ContainsFunc(waiting, func(a run.Approval) bool { return a.ID == was.ID }) {
			open = append(open, was)
			continue
		}
		tx.delete(inboxKey(head.Caller.Tenant, was.Inbox))
		closeClaim(ctx, tx, head.ID, was, change.Events)
		head.notify(Notice{ApprovalID: was.ID, Closed: true})
	}
	for i, a := range waiting {
		if head.WaitsFor(a.ID) {
			continue
		}
		inbox := fmt.Sprintf("%019d.%02d.%s", a.CreatedAt.UnixNano(), i, a.ID)
		put(ctx, tx, approvalKey(head.Caller.Tenant, a.ID), store.Any, a)
		put(ctx, tx, inboxKey(head.Caller.Tenant, inbox), store.Any, a.ID)
		// An edit can close and open the same subject in one commit.
		put(ctx, tx, claimKey(a.Subject), store.Any, Claim{RunID: a.RunID})
		open = append(open, openApproval{ID: a.ID, Inbox: inbox, Subject: a.Subject})
		head.notify(Notice{ApprovalID: a.ID})
	}
	head.Approvals = open
}

// Approval returns one of a tenant's approvals, open or closed.
func (j *Journal) Approval(ctx context.Context, tenant, id string) (run.Approval, error) {
	approval, rev, err := record.Get[run.Approval](ctx, j.table, approvalKey(tenant, id))
	if err == nil && rev == store.Absent {
		err = fault.New(fault.NotFound, "approval_not_found", "there is no such approval")
	}
	return approval, err
}
