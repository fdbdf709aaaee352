package journal

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"interlock/internal/base/parallel"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// readSet is the records of one kind that a commit has read, each once. Those that it changes are written on the condition that nobody else has.
type readSet[T any] struct {
	table store.Store
	mu    sync.Mutex
	reads map[store.Key]*read[T]
}

type read[T any] struct {
	value   T
	rev     string
	changed bool
}

func newReadSet[T any](table store.Store) *readSet[T] {
	return &readSet[T]{table: table, reads: map[store.Key]*read[T]{}}
}

// get may be called for different keys at once.
func (s *readSet[T]) get(ctx context.Context, key store.Key) (*read[T], error) {
	s.mu.Lock()
	known := s.reads[key]
	s.mu.Unlock()
	if known != nil {
		return known, nil
	}
	value, rev, err := record.Get[T](ctx, s.table, key)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads[key] = &read[T]{value: value, rev: rev}
	return s.reads[key], nil
}

// fetch returns the task of reading some records at once.
func (s *readSet[T]) fetch(keys []store.Key) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := parallel.Map(ctx, keys, s.get)
		return err
	}
}

func (s *readSet[T]) save(tx *transaction) {
	for _, key := range slices.SortedFunc(maps.Keys(s.reads), func(a, b store.Key) int { return strings.Compare(a.Partition, b.Partition) }) {
		if r := s.reads[key]; r.changed {
			put(tx, key, r.rev, r.value)
		}
	}
}
