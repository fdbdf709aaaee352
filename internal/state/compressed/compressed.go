// Package compressed is a store that deflates large values, for a table that charges by the kilobyte.
package compressed

import (
	"bytes"
	"compress/flate"
	"context"
	_ "embed"
	"io"
	"slices"
	"sync"

	"interlock/internal/state/store"
)

// dictionary is the names of the journal's fields. Stored values need it to be read, so it never changes.
//
//go:embed dictionary.txt
var dictionary []byte

const (
	// mark starts a deflated value. It names the dictionary, and starts no JSON.
	mark = 1
	// maxPlain is about the most that fits in a kilobyte with its keys.
	maxPlain = 850
	level    = 5
)

type table struct {
	store.Store
	// A writer takes about a megabyte, so there is one, once there is a use for it.
	mu     sync.Mutex
	writer *flate.Writer
}

// New wraps a table. What was stored without it is read as it is.
func New(inner store.Store) store.Store { return &table{Store: inner} }

func (t *table) Get(ctx context.Context, key store.Key) (store.Item, error) {
	item, err := t.Store.Get(ctx, key)
	item.Value = inflate(item.Value)
	return item, err
}

func (t *table) Range(ctx context.Context, query store.Query) ([]store.Item, error) {
	items, err := t.Store.Range(ctx, query)
	for i := range items {
		items[i].Value = inflate(items[i].Value)
	}
	return items, err
}

func (t *table) Commit(ctx context.Context, writes ...store.Write) error {
	if err := store.CheckLimits(writes); err != nil {
		return err
	}
	writes = slices.Clone(writes)
	for i, w := range writes {
		if len(w.Value) > maxPlain || marked(w.Value) {
			writes[i].Value = t.deflate(w.Value)
		}
	}
	return t.Store.Commit(ctx, writes...)
}

func (t *table) deflate(value []byte) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	deflated := bytes.NewBuffer([]byte{mark})
	if t.writer == nil {
		t.writer, _ = flate.NewWriterDict(deflated, level, dictionary) // The level is valid.
	} else {
		t.writer.Reset(deflated)
	}
	_, _ = t.writer.Write(value) // A buffer takes anything.
	_ = t.writer.Close()
	if deflated.Len() >= len(value) && !marked(value) {
		return value
	}
	return deflated.Bytes()
}

func marked(value []byte) bool { return len(value) > 0 && value[0] == mark }

// inflate leaves a damaged value as it is, for its record to report.
func inflate(value []byte) []byte {
	if !marked(value) {
		return value
	}
	plain, err := io.ReadAll(io.LimitReader(flate.NewReaderDict(bytes.NewReader(value[1:]), dictionary), store.MaxValueBytes+1))
	if err != nil || len(plain) > store.MaxValueBytes {
		return value
	}
	return plain
}
