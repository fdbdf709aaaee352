package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// A run is removed in two stages, Expire and Erase. Its head is never deleted, so a
// redelivery finds it for ever. Each stage leaves the run due until it is complete, and is safe to repeat.

func pseudonym(caller actor.Actor) actor.Actor {
	return actor.Actor{ID: "erased:" + digest.Of(caller.Tenant, caller.ID), Tenant: caller.Tenant}
}

// Removable reports whether a run is due to lose more. One with an unsettled effect or an untold workflow never is.
func (h Head) Removable(now time.Time) bool {
	return h.Result != nil && len(h.Approvals)+len(h.Outbox) == 0 && !h.RemoveAt.IsZero() && !now.Before(h.RemoveAt)
}

// OrderErasure has a run erased as soon as it has ended and its effects are settled.
func (j Retention) OrderErasure(ctx context.Context, id string, now time.Time) (head Head, err error) {
	err = record.Contend(ctx, func() (err error) {
		head, err = Runs(j).Head(ctx, id)
		if err != nil || head.Erasing || head.Removed == run.Erased {
			return err
		}
		head.Erasing, head.RemoveAt, head.Due, head.Lease = true, now, now, nil
		return Runs(j).saveHead(ctx, &head)
	})
	return head, err
}

// Expire removes a run's content: its journal, its output, its notes, and its copies in its conversation and its approvals.
// If all of that is in its head, it commits nothing, and leaves that to Postpone or Erase.
func (j Retention) Expire(ctx context.Context, head Head, tombstone Tombstone) (Head, error) {
	if head.HandsOff() { // With its summary gone, nobody could hand it back.
		if err := HandOffs(j).Return(ctx, head); err != nil {
			return head, err
		}
	}
	tx, fresh := &transaction{part: part(j)}, head.Removed == ""
	if fresh {
		head.strip(run.Expired)
		leaveTombstone(tx, &head, tombstone)
	}
	if alone, err := j.onlyHead(ctx, head, tombstone); err != nil || (alone && len(tx.writes) == 0) {
		return head, cmp.Or(err, tx.err)
	}
	if fresh {
		if head.Message > 0 && !head.Direct {
			tx.delete(messageKey(head, head.Message))
		}
		tx.putHead(&head)
		if err := tx.commit(ctx, head.ID); err != nil {
			return head, err
		}
	}
	isKept := func(sort string) bool { return !strings.HasPrefix(sort, eventPrefix) }
	err := errors.Join(j.expireTurns(ctx, head), Direct(j).expire(ctx, head), Notes(j).expire(ctx, head), record.Purge(ctx, j.table, runPrefix+head.ID, isKept))
	for _, id := range tombstone.Approvals {
		err = errors.Join(err, j.expireApproval(ctx, head, id))
	}
	return head, err
}

// onlyHead reports whether a run has content nowhere else. What is elsewhere must go after the head, which fences out whoever would add to it.
func (j Retention) onlyHead(ctx context.Context, head Head, tombstone Tombstone) (bool, error) {
	if head.ConversationID != "" || head.Direct || head.Noted || head.Attached || len(tombstone.Approvals) > 0 {
		return false, nil
	}
	items, err := j.table.Range(ctx, store.Query{Partition: runPrefix + head.ID, Limit: 2})
	return len(items) == 1, err
}

// Postpone sets when a run is next looked at for removal.
func (j Retention) Postpone(ctx context.Context, head Head, until time.Time) (Head, error) {
	head.RemoveAt, head.Due = until, until
	err := Runs(j).saveHead(ctx, &head)
	return head, err
}

// Erase takes an expired run, whose ledger entries are forgotten, down to hashes.
func (j Retention) Erase(ctx context.Context, head Head, tombstone Tombstone) (Head, error) {
	nobody, anonymous := pseudonym(head.Caller), Tombstone{}
	for _, line := range tombstone.Audit {
		anonymous.Audit = append(anonymous.Audit, line.Anonymous(nobody.ID))
	}
	tx := &transaction{part: part(j)}
	if head.Remains != nil {
		head.Remains, tx.err = json.Marshal(anonymous)
	} else if err := record.Replace(ctx, j.table, tombstoneKey(head.ID), store.Any, anonymous); err != nil {
		return head, err
	}
	tx.after = append(tx.after, tx.alone(record.Delete(callerKey(head)))) // It holds only hashes, and lists skip it.
	head.Caller, head.ConversationID, head.RemoveAt, head.Due = nobody, "", time.Time{}, time.Time{}
	head.strip(run.Erased)
	tx.putHead(&head)
	return head, tx.commit(ctx, head.ID)
}

// strip leaves of the result how the run ended, what it cost, and which actions and effects it had.
func (h *Head) strip(removal run.Removal) {
	// maxEffects keeps the head out of chunks. The audit has them all.
	const maxEffects = 100
	h.Removed, h.FollowAt, h.Tail, h.Asked, h.Granted = removal, time.Time{}, nil, nil, nil
	result := run.View{Summary: h.Summary, Usage: h.Result.Usage, Provenance: h.Result.Provenance, Effects: []run.Effect{}, Actions: []actions.Entry{}}
	for _, a := range h.Result.Actions[:min(maxEffects, len(h.Result.Actions))] {
		kept := actions.Entry{Call: a.Call, Tool: a.Tool, Status: a.Status, WouldBe: a.WouldBe, Pending: a.Pending, Code: a.Code, EffectID: a.EffectID}
		kept.Summary = a.Tool + " " + kept.Fate(false, false)
		result.Actions = append(result.Actions, kept)
	}
	for _, e := range h.Result.Effects[:min(maxEffects, len(h.Result.Effects))] {
		result.Effects = append(result.Effects, run.Effect{ID: e.ID, Tool: e.Tool, Key: e.Key, Status: e.Status})
	}
	if cause := h.Result.Error; cause != nil {
		result.Error = fault.New(cause.Category, cause.Code, "the details have been removed")
	}
	h.Result = &result
}

// expireApproval leaves enough for a workflow to close its card.
func (j Retention) expireApproval(ctx context.Context, head Head, id string) error {
	key := approvalKey(head.Caller.Tenant, id)
	a, rev, err := record.Get[run.Approval](ctx, j.table, key)
	if err != nil && !record.Damaged(err) {
		return err
	}
	if rev == store.Absent {
		return nil
	}
	if claim, _, err := record.Get[run.Claim](ctx, j.table, claimKey(a.Subject)); err != nil && !record.Damaged(err) {
		return err
	} else if claim.RunID == head.ID {
		if err := record.Purge(ctx, j.table, claimKey(a.Subject).Partition, func(string) bool { return false }); err != nil {
			return err
		}
	}
	a.Arguments, a.Preview, a.Reason, a.Requester = json.RawMessage("{}"), "", "Its details have been removed.", pseudonym(head.Caller)
	a.Summary, a.Changes, a.Repeats = "", nil, nil
	return record.Replace(ctx, j.table, key, store.Any, a)
}
