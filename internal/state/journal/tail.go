package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// maxTail is how many bytes of events a head keeps. Each commit writes them again, which beyond this costs more than a transaction.
const maxTail = 8 << 10

// batch is events that have left the tail. It is keyed by the sequence number of its
// last, so that a range after n starts with the batch that holds n+1.
type batch []run.Event

func batchKey(id string, last int) store.Key {
	return store.Key{Partition: runPrefix + id, Sort: fmt.Sprintf("%s%010d", eventPrefix, last)}
}

// batched is how many of a run's events are in batches.
func (h Head) batched() int { return h.Seq - len(h.Tail) }

// extend adds events to the tail of a head whose Seq counts them already. A tail that grows too long becomes a batch.
func extend(tx *transaction, head *Head, events []run.Event) {
	tail := slices.Clone(head.Tail)
	for _, event := range events {
		encoded, err := json.Marshal(event)
		tail, tx.err = append(tail, encoded), cmp.Or(tx.err, err)
	}
	size := 0
	for _, event := range tail {
		size += len(event)
	}
	if size <= tx.maxTail {
		head.Tail = tail
		return
	}
	if len(tail) == head.Seq && len(tail) > 1 { // The request has a batch of its own, which can be read without a range.
		put(tx, batchKey(head.ID, 1), store.Any, tail[:1])
		tail = tail[1:]
	}
	put(tx, batchKey(head.ID, head.Seq), store.Any, tail)
	head.Tail = nil
}

// stored calls visit with each event after a number, until it has read so many batches, if that is not zero.
func (j Runs) stored(ctx context.Context, head Head, after, maxBatches int, visit func(Entry) error) error {
	if after < head.batched() {
		whole, err := j.batches(ctx, head, after, maxBatches, visit)
		if !whole || err != nil {
			return err
		}
	}
	for i, encoded := range head.Tail {
		entry := Entry{Seq: head.batched() + 1 + i}
		if entry.Seq <= after || head.Gap.holds(entry.Seq) {
			continue
		}
		if json.Unmarshal(encoded, &entry.Event) != nil {
			return record.Corrupt(headKey(head.ID))
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
	return nil
}

// batches reports whether it has read up to the tail.
func (j Runs) batches(ctx context.Context, head Head, after, limit int, visit func(Entry) error) (whole bool, _ error) {
	from := batchKey(head.ID, after)
	items, err := j.table.Range(ctx, store.Query{Partition: from.Partition, Prefix: eventPrefix, After: from.Sort, Limit: limit})
	if err != nil {
		return false, err
	}
	last := 0
	for _, item := range items {
		if _, err := fmt.Sscanf(item.Sort, eventPrefix+"%d", &last); err != nil {
			return false, record.Corrupt(item.Key)
		}
		if last > head.batched() {
			break // Committed since the head was read.
		}
		events, err := record.Decode[batch](ctx, j.table, item)
		if err != nil && (!record.Damaged(err) || !head.Gap.holds(last)) {
			return false, err
		}
		for i, event := range events {
			if seq := last - len(events) + 1 + i; seq > after && !head.Gap.holds(seq) {
				if err := visit(Entry{Seq: seq, Event: event}); err != nil {
					return false, err
				}
			}
		}
	}
	return limit == 0 || len(items) < limit || last >= head.batched(), nil
}
