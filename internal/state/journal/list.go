package journal

import (
	"context"
	"slices"

	"interlock/internal/base/digest"
	"interlock/internal/base/parallel"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
)

// Page selects part of a list.
type Page struct {
	// Cursor comes from the page before. Empty starts at the beginning.
	Cursor string
	Limit  int
}

func callerPartition(caller actor.Actor) string {
	return "caller#" + digest.Of(caller.Tenant, caller.ID)
}

func callerKey(head Head) store.Key {
	return store.Key{Partition: callerPartition(head.Caller), Sort: position(head.CreatedAt, head.ID)}
}

// OfCaller lists a caller's runs, newest first. next is empty on the last page.
func (j Index) OfCaller(ctx context.Context, caller actor.Actor, page Page) (runs []run.Summary, next string, err error) {
	query := store.Query{Partition: callerPartition(caller), Reverse: true}
	runs, next, err = list(ctx, j.table, query, page, func(ctx context.Context, id string) (run.Summary, error) {
		head, err := Runs(j).Head(ctx, id)
		if record.Unreadable(err) { // One bad run must not hide the others.
			return unreadable(id, err), nil
		}
		return head.Summary, err
	})
	return slices.DeleteFunc(runs, func(s run.Summary) bool { return s.Removed == run.Erased }), next, err
}

// unreadable stands in for the summary of a run whose head is damaged, or waits for a later release.
func unreadable(id string, err error) run.Summary {
	if record.TooNew(err) {
		return run.Summary{ID: id, Status: run.Waiting}
	}
	return run.Summary{ID: id, Status: run.Done, Reason: run.Failed}
}

// List lists what a tenant's runs are waiting for, oldest first.
func (j Approvals) List(ctx context.Context, tenant string, page Page) (approvals []run.Approval, next string, err error) {
	query := store.Query{Partition: inboxKey(tenant, "").Partition}
	return list(ctx, j.table, query, page, func(ctx context.Context, id string) (run.Approval, error) {
		return j.Get(ctx, tenant, id)
	})
}

// list reads a page of an index whose items are IDs, and looks each one up.
func list[T any](
	ctx context.Context, table store.Store, query store.Query, page Page, lookUp func(context.Context, string) (T, error),
) (found []T, next string, err error) {
	query.After, query.Limit = page.Cursor, page.Limit+1
	items, err := table.Range(ctx, query)
	if err != nil {
		return nil, "", err
	}
	if len(items) > page.Limit {
		items = items[:page.Limit]
		next = items[page.Limit-1].Sort
	}
	found, err = parallel.Map(ctx, items, func(ctx context.Context, item store.Item) (none T, _ error) {
		id, err := record.Decode[string](ctx, table, item)
		if err != nil {
			return none, err
		}
		return lookUp(ctx, id)
	})
	return found, next, err
}
