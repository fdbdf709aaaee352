package journal

import (
	"context"
	"slices"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
)

// asking is an approval that counts towards its requester's limit. Closing it writes nothing here: its run's head says whether it still counts.
type asking struct {
	RunID      string `json:"run_id"`
	ApprovalID string `json:"approval_id"`
	// Seq is that of the head when it was counted. The run's next commit opens it, or nothing will.
	Seq int `json:"seq"`
}

func askingKey(caller actor.Actor) store.Key {
	return store.Key{Partition: askedReadsKey(caller).Partition, Sort: "approvals"}
}

// CountOpen counts those of a caller's that are open, or about to be.
func (j Approvals) CountOpen(ctx context.Context, caller actor.Actor) (int, error) {
	open, _, err := j.asking(ctx, caller)
	return len(open), err
}

// TakeRoom takes room for an approval that a run is about to open, and reports whether there was any under a limit.
func (j Approvals) TakeRoom(ctx context.Context, head Head, approvalID string, limit int64) (counted bool, err error) {
	err = record.Contend(ctx, func() error {
		open, rev, err := j.asking(ctx, head.Caller)
		mine := asking{RunID: head.ID, ApprovalID: approvalID, Seq: head.Seq}
		if i := slices.IndexFunc(open, func(a asking) bool { return a.ApprovalID == approvalID }); i >= 0 {
			mine.Seq = max(mine.Seq, open[i].Seq) // A worker that was fenced out must not date its successor's entry back.
			open = slices.Delete(open, i, i+1)
		}
		counted = int64(len(open)) < limit
		if err != nil || !counted {
			return err
		}
		return record.Replace(ctx, j.table, askingKey(head.Caller), rev, append(open, mine))
	})
	return counted, err
}

func (j Approvals) asking(ctx context.Context, caller actor.Actor) (open []asking, rev string, err error) {
	counted, rev, err := record.Get[[]asking](ctx, j.table, askingKey(caller))
	if err != nil && !record.Unreadable(err) { // A count is not worth failing runs for.
		return nil, "", err
	}
	var ids []string
	for _, a := range counted {
		ids = append(ids, a.RunID)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	heads, err := parallel.Map(ctx, ids, func(ctx context.Context, id string) (Head, error) {
		head, err := Runs(j).Head(ctx, id)
		if record.Unreadable(err) {
			return Head{Summary: run.Summary{Status: run.Done}}, nil
		}
		return head, err
	})
	return slices.DeleteFunc(counted, func(a asking) bool {
		i, _ := slices.BinarySearch(ids, a.RunID)
		return !heads[i].WaitsFor(a.ApprovalID) && (heads[i].Seq > a.Seq || heads[i].Status == run.Done)
	}), rev, err
}
