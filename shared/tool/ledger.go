package tool

import (
	"context"
	"errors"
	"fmt"
	"time"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/contract"
)

const generationPrefix = "generation#"

// ledger owns a tool function's table. A resource's lock names the entry of its latest intent, and is held while that is pending.
// An entry becomes pending only in a commit that moves its lock.
type ledger struct{ table store.Store }

// lock is never deleted, because tickets refer to its revision.
type lock struct {
	Holder *holder `json:"holder,omitempty"`
}

// holder outlives its entry's erasure, so its ticket has only what finds that.
type holder struct {
	Ticket contract.Ticket `json:"ticket"`
}

func lockKey(resource string) store.Key {
	return store.Key{Partition: "resource#" + resource, Sort: "lock"}
}

func entryKey(ticket contract.Ticket) store.Key {
	return store.Key{Partition: "effect#" + ticket.Key, Sort: fmt.Sprintf("%s%08d", generationPrefix, ticket.Generation)}
}

// lock returns the write that holds a resource, or nil, and the lock's revision.
func (l ledger) lock(ctx context.Context, resource string) (*contract.Blocker, string, error) {
	last, rev, err := record.Get[lock](ctx, l.table, lockKey(resource))
	if err != nil || last.Holder == nil {
		return nil, rev, err
	}
	e, err := l.entry(ctx, last.Holder.Ticket)
	if err != nil || e.State != pending {
		return nil, rev, err
	}
	return &contract.Blocker{Tool: e.Tool, Call: e.Call, Ticket: e.Ticket}, rev, nil
}

func (l ledger) entry(ctx context.Context, ticket contract.Ticket) (entry, error) {
	e, rev, err := record.Get[entry](ctx, l.table, entryKey(ticket))
	e.rev = rev
	return e, err
}

func (l ledger) latest(ctx context.Context, key string) (entry, error) {
	partition := entryKey(contract.Ticket{Key: key}).Partition
	items, err := l.table.Range(ctx, store.Query{Partition: partition, Prefix: generationPrefix, Reverse: true, Limit: 1})
	if err != nil || len(items) == 0 {
		return entry{}, err
	}
	return record.Decode[entry](ctx, l.table, items[0])
}

// save commits an entry, if it is as it was read, and takes the lock if that is at lockRev. Whoever holds the lock passes store.Any.
func (l ledger) save(ctx context.Context, e *entry, lockRev string, with ...record.Write) error {
	entryWrite, err := record.Put(entryKey(e.Ticket), e.rev, e)
	if err != nil {
		return err
	}
	if lockRev != store.Any {
		taken, err := record.Put(lockKey(e.Ticket.Resource), lockRev, lock{&holder{contract.Ticket{Key: e.Ticket.Key, Generation: e.Ticket.Generation}}})
		if err != nil {
			return err
		}
		with = append(with, taken)
	}
	if err := record.Commit(ctx, l.table, entryWrite, with...); err != nil {
		return err
	}
	e.rev = entryWrite.Rev
	return nil
}

// amend commits a settled entry, if it is as it was read. The lock may be another's by now.
func (l ledger) amend(ctx context.Context, e entry) error {
	return record.Save(ctx, l.table, entryKey(e.Ticket), e.rev, e)
}

// void moves the lock past a ticket, so that a worker who still has it cannot act.
func (l ledger) void(ctx context.Context, ticket contract.Ticket) error {
	return record.Save(ctx, l.table, lockKey(ticket.Resource), ticket.ResourceRev, lock{})
}

func lastEffectKey(resource string) store.Key {
	return store.Key{Partition: lockKey(resource).Partition, Sort: "last"}
}

func lastRequestKey(resource, tool string) store.Key {
	return store.Key{Partition: lockKey(resource).Partition, Sort: "requested#" + tool}
}

// order returns the writes that make a success the last on its resource. They are committed while it holds the lock.
func (l ledger) order(e entry) ([]record.Write, error) {
	effect, effectErr := record.Put(lastEffectKey(e.Ticket.Resource), store.Any, e.Ticket.DownstreamKey())
	request, err := record.Put(lastRequestKey(e.Ticket.Resource, e.Tool), store.Any, e.RequestedAt)
	return []record.Write{effect, request}, errors.Join(effectErr, err)
}

// noteRequest records a later request for the state that an entry set, if the lock is at lockRev. That voids every ticket for the resource.
func (l ledger) noteRequest(ctx context.Context, e entry, at time.Time, lockRev string) error {
	request, requestErr := record.Put(lastRequestKey(e.Ticket.Resource, e.Tool), store.Any, at)
	moved, err := record.Put(lockKey(e.Ticket.Resource), lockRev, lock{})
	if err != nil || requestErr != nil {
		return errors.Join(requestErr, err)
	}
	return record.Commit(ctx, l.table, moved, request)
}

// lastEffect returns the downstream key of the last success on a resource.
func (l ledger) lastEffect(ctx context.Context, resource string) (string, error) {
	key, _, err := record.Get[string](ctx, l.table, lastEffectKey(resource))
	return key, err
}

// lastRequest returns when a tool's last success on a resource was last asked for.
func (l ledger) lastRequest(ctx context.Context, resource, tool string) (time.Time, error) {
	at, _, err := record.Get[time.Time](ctx, l.table, lastRequestKey(resource, tool))
	return at, err
}
