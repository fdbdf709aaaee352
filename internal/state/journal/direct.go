package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"interlock/internal/base/digest"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
)

const (
	directPrefix = "direct#"
	tracePrefix  = "trace#"
)

// Trace is what a direct call leaves to its caller's later ones.
type Trace struct {
	origin.Evidence
	// Met has the call, if it was told of an effect that it may ask to repeat.
	Met []run.ActionRecord `json:"met,omitempty"`
}

func directKey(caller actor.Actor, sort string) store.Key {
	return store.Key{Partition: directPrefix + digest.Of(caller.Tenant, caller.ID), Sort: sort}
}

func traceKey(head Head) store.Key {
	return directKey(head.Caller, tracePrefix+position(head.CreatedAt, head.ID))
}

func awaitedKey(caller actor.Actor, call string) store.Key { return directKey(caller, "awaited#"+call) }

// leaveTrace adds a direct call's trace to its commit, unless it would be empty.
func leaveTrace(tx *transaction, head Head, turn run.Turn) {
	met := slices.DeleteFunc(slices.Clone(turn.Memory.Actions), func(a run.ActionRecord) bool { return a.EffectID == "" })
	if turn.Evidence.Size() > 0 || len(met) > 0 {
		put(tx, traceKey(head), store.Any, Trace{turn.Evidence, met})
	}
}

// Traces returns the latest from before a call was accepted, newest first. So no later call can push one out while it waits.
func (j Direct) Traces(ctx context.Context, head Head) (traces []Trace, err error) {
	from := directKey(head.Caller, tracePrefix+position(head.CreatedAt.Add(run.MaxSkew), ""))
	items, err := j.table.Range(ctx, store.Query{Partition: from.Partition, Prefix: tracePrefix, After: from.Sort, Reverse: true, Limit: minEvidenceTurns})
	for i, size := 0, 0; i < len(items) && size <= maxEvidenceBytes; i++ {
		trace, err := record.Decode[Trace](ctx, j.table, items[i])
		if err != nil && !record.Damaged(err) {
			return nil, err
		}
		traces, size = append(traces, trace), size+trace.Size()
	}
	return traces, err
}

// salt gives a value one placeholder in all of a caller's direct calls.
func (j Direct) salt(ctx context.Context, caller actor.Actor) (salt string, err error) {
	key := directKey(caller, "salt")
	err = record.Contend(ctx, func() (err error) {
		var rev string
		salt, rev, err = record.Get[string](ctx, j.table, key)
		if salt != "" || (err != nil && !record.Damaged(err)) {
			return err
		}
		salt = rand.Text()
		return record.Save(ctx, j.table, key, rev, salt)
	})
	return salt, err
}

// Await notes a read that waits for a person. It has no ledger, so only this lets the same call find it again.
func (j Direct) Await(ctx context.Context, head Head) error {
	return record.Save(ctx, j.table, awaitedKey(head.Caller, head.BodyDigest), store.Any, head.ID)
}

// Awaited returns the ID of the run that Await noted for a request, or "".
func (j Direct) Awaited(ctx context.Context, request run.Request) (string, error) {
	id, _, err := record.Get[string](ctx, j.table, awaitedKey(request.Actor, request.Digest()))
	if record.Damaged(err) {
		return "", nil
	}
	return id, err
}

// Delivered ends what Await began, so that the same call reads afresh.
func (j Direct) Delivered(ctx context.Context, head Head) error {
	key := awaitedKey(head.Caller, head.BodyDigest)
	id, _, err := record.Get[string](ctx, j.table, key)
	if id != head.ID && !record.Damaged(err) {
		return err
	}
	return record.Commit(ctx, j.table, record.Delete(key))
}

func (j Direct) expire(ctx context.Context, head Head) error {
	if !head.Direct {
		return nil
	}
	key := traceKey(head)
	return errors.Join(record.Remove(ctx, j.table, store.Query{Partition: key.Partition, Prefix: key.Sort}), j.Delivered(ctx, head))
}
