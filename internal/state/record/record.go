// Package record keeps typed values of any size in a store, each marked with
// the format that it was written in.
package record

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	mathrand "math/rand/v2"
	"time"

	"interlock/internal/base/retry"
	"interlock/internal/state/store"
	"interlock/shared/fault"
)

const (
	// Format rises whenever an older reader would misread what is written. Each so far has only added to the last.
	Format = 2
	// maxInline keeps the widest commit under the transaction size limit.
	maxInline = 64 << 10
)

// envelope holds the value, or the names of its chunks in order.
type envelope[T any] struct {
	Format int      `json:"format"`
	Data   T        `json:"data,omitempty"`
	Chunks []string `json:"chunks,omitempty"`
}

// Write is the change to one record, with the chunks of a value that is too large for one item.
type Write struct {
	store.Write
	chunks []store.Item
}

// Put returns the write that stores value at key if the revision there is ifRev.
func Put[T any](key store.Key, ifRev string, value T) (Write, error) {
	write := Write{Write: store.Write{Item: store.Item{Key: key, Rev: newRev()}, IfRev: ifRev}}
	encoded, err := json.Marshal(envelope[*T]{Format: Format, Data: &value})
	if len(encoded) <= maxInline {
		write.Value = encoded
		return write, err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return write, err
	}
	env := envelope[json.RawMessage]{Format: Format}
	env.Chunks, write.chunks = split(write.Write, data)
	write.Value, err = json.Marshal(env)
	return write, err
}

// Delete returns the write that deletes the record at key. It is for records that are never large, since it leaves chunks.
func Delete(key store.Key) Write {
	return Write{Write: store.Write{Item: store.Item{Key: key}, IfRev: store.Any, Delete: true}}
}

// Save is Put for a record that is committed alone.
func Save[T any](ctx context.Context, table store.Store, key store.Key, ifRev string, value T) error {
	write, err := Put(key, ifRev, value)
	if err != nil {
		return err
	}
	return Commit(ctx, table, write)
}

// Get returns the value at key and its revision: store.Absent, with the zero
// value, if there is none.
func Get[T any](ctx context.Context, table store.Store, key store.Key) (value T, rev string, err error) {
	item, err := table.Get(ctx, key)
	if err != nil || item.Rev == store.Absent {
		return value, store.Absent, err
	}
	value, err = Decode[T](ctx, table, item)
	return value, item.Rev, err
}

// Decode returns the value of an item that was read from table.
func Decode[T any](ctx context.Context, table store.Store, item store.Item) (T, error) {
	var value T
	if env := (envelope[*T]{}); json.Unmarshal(item.Value, &env) == nil && env.Format >= 1 && env.Format <= Format && env.Data != nil && env.Chunks == nil {
		return *env.Data, nil
	}
	// It is in chunks, or null, or cannot be read.
	var env envelope[json.RawMessage]
	if json.Unmarshal(item.Value, &env) != nil || env.Format < 1 {
		return value, Corrupt(item.Key)
	}
	if env.Format > Format {
		return value, fault.New(fault.Infrastructure, fault.CodeRecordTooNew,
			"a stored record has format %d, and this release reads up to %d", env.Format, Format)
	}
	data, err := join(ctx, table, item.Key, env.Chunks)
	if err != nil {
		return value, err
	}
	env.Data = append(env.Data, data...)
	if json.Unmarshal(env.Data, &value) != nil {
		return value, Corrupt(item.Key)
	}
	return value, nil
}

// Corrupt is the error for a record that is missing or makes no sense.
func Corrupt(key store.Key) error {
	return fault.New(fault.Internal, fault.CodeRecordCorrupt, "the stored record %s %s is damaged", key.Partition, key.Sort)
}

// Damaged reports whether err is about a record that nothing will ever open.
func Damaged(err error) bool { return fault.Is(err, fault.CodeRecordCorrupt) }

// TooNew reports whether err is about a record that a later release wrote. That passes when the release is back, so it is never stepped over.
func TooNew(err error) bool { return fault.Is(err, fault.CodeRecordTooNew) }

// Unreadable reports either.
func Unreadable(err error) bool { return Damaged(err) || TooNew(err) }

func newRev() string { return rand.Text()[:16] }

// Contend repeats a read-then-commit for as long as it loses to other writers.
func Contend(ctx context.Context, attempt func() error) error {
	err := retry.Do(ctx, func(failures int, err error) (time.Duration, bool) {
		return mathrand.N(time.Duration(failures) * 5 * time.Millisecond), failures < 40 && errors.Is(err, store.ErrConflict)
	}, attempt)
	if errors.Is(err, store.ErrConflict) {
		return fault.New(fault.Infrastructure, "contention", "too many writers are changing the same item; try again")
	}
	return err
}
