// Package storetest is the conformance suite that every store adapter passes.
package storetest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// Run runs the suite. open returns an empty table.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for name, test := range map[string]func(suite){
		"an item comes back as written":      suite.roundTrip,
		"conditions guard puts and deletes":  suite.conditions,
		"a commit is all or nothing":         suite.atomicity,
		"a repeated commit succeeds":         suite.repeat,
		"one of many racing writers wins":    suite.race,
		"ranges are ordered and resumable":   suite.ranges,
		"ranges run past a megabyte":         suite.largeRange,
		"the due index follows its items":    suite.due,
		"oversized commits are refused":      suite.limits,
		"records may be larger than an item": suite.largeRecord,
	} {
		t.Run(name, func(t *testing.T) { test(suite{T: t, table: open(t)}) })
	}
}

type suite struct {
	*testing.T
	table store.Store
}

func key(sort string) store.Key { return store.Key{Partition: "p", Sort: sort} }

func put(sort, ifRev string) store.Write {
	return store.Write{Item: store.Item{Key: key(sort), Rev: rand.Text(), Value: []byte(sort)}, IfRev: ifRev}
}

func remove(sort, ifRev string) store.Write {
	return store.Write{Item: store.Item{Key: key(sort)}, IfRev: ifRev, Delete: true}
}

func (s suite) commit(want error, writes ...store.Write) {
	s.Helper()
	if err := s.table.Commit(s.Context(), writes...); !errors.Is(err, want) {
		s.Fatalf("Commit = %v, want %v", err, want)
	}
}

func (s suite) holds(want store.Item) {
	s.Helper()
	got, err := s.table.Get(s.Context(), want.Key)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		s.Fatalf("Get: error %v, diff (-want +got):\n%s", err, diff)
	}
}

func (s suite) roundTrip() {
	w := put("a", store.Absent)
	s.holds(store.Item{Key: w.Key})
	w.Value, w.Due = []byte{0, 0xff, '\n', 0}, time.UnixMilli(1_800_000_000_123)
	s.commit(nil, w)
	s.holds(w.Item)
}

func (s suite) conditions() {
	s.commit(store.ErrConflict, put("a", "never written"))
	first := put("a", store.Absent)
	s.commit(nil, first)
	s.commit(store.ErrConflict, put("a", store.Absent))
	second := put("a", first.Rev)
	s.commit(nil, second)
	s.commit(store.ErrConflict, put("a", first.Rev))
	s.commit(store.ErrConflict, remove("a", first.Rev))
	s.holds(second.Item)
	third := put("a", store.Any)
	s.commit(nil, third)
	s.commit(nil, remove("a", third.Rev), remove("missing", store.Any))
	s.holds(store.Item{Key: key("a")})
}

func (s suite) atomicity() {
	kept := put("kept", store.Absent)
	s.commit(nil, kept)
	s.commit(store.ErrConflict, put("new", store.Absent), remove("kept", store.Any), put("bad", "stale"))
	s.holds(store.Item{Key: key("new")})
	s.holds(kept.Item)
}

func (s suite) repeat() {
	writes := []store.Write{put("a", store.Absent), put("b", store.Absent)}
	s.commit(nil, writes...)
	s.commit(nil, writes...)
	s.holds(writes[1].Item)
}

func (s suite) race() {
	var winners atomic.Int32
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			err := s.table.Commit(s.Context(), put("head", store.Absent), put(fmt.Sprint("own", i), store.Absent))
			if err == nil {
				winners.Add(1)
			} else if !errors.Is(err, store.ErrConflict) {
				s.Error(err)
			}
		})
	}
	group.Wait()
	if items := s.sorts(store.Query{}); winners.Load() != 1 || len(items) != 2 {
		s.Fatalf("%d winners left %v", winners.Load(), items)
	}
}

func (s suite) sorts(q store.Query) []string {
	s.Helper()
	q.Partition = "p"
	items, err := s.table.Range(s.Context(), q)
	if err != nil {
		s.Fatal(err)
	}
	var sorts []string
	for _, item := range items {
		sorts = append(sorts, item.Sort)
	}
	return sorts
}

func (s suite) ranges() {
	if got := s.sorts(store.Query{Reverse: true}); got != nil {
		s.Fatalf("an empty table holds %v", got)
	}
	neighbour := put("e#0", store.Absent)
	neighbour.Partition = "p2"
	s.commit(nil, neighbour, put("e#5", ""), put("e#1", ""), put("e#3", ""), put("d", ""), put("f", ""))
	for query, want := range map[store.Query][]string{
		{}:                            {"d", "e#1", "e#3", "e#5", "f"},
		{Reverse: true, Limit: 2}:     {"f", "e#5"},
		{Prefix: "e#"}:                {"e#1", "e#3", "e#5"},
		{Prefix: "e#", Reverse: true}: {"e#5", "e#3", "e#1"},
		{Prefix: "x"}:                 nil,

		{Prefix: "e#", After: "e#1", Limit: 1}:      {"e#3"},
		{Prefix: "e#", After: "e#2"}:                {"e#3", "e#5"},
		{Prefix: "e#", After: "e#5"}:                nil,
		{Prefix: "e#", After: "e#3", Reverse: true}: {"e#1"},
		{Prefix: "e#", After: "e#4", Reverse: true}: {"e#3", "e#1"},
	} {
		if got := s.sorts(query); !cmp.Equal(got, want) {
			s.Errorf("Range(%+v) = %v, want %v", query, got, want)
		}
	}
}

func (s suite) largeRange() {
	for i := range 6 {
		w := put(fmt.Sprint(i), store.Absent)
		w.Value = make([]byte, store.MaxValueBytes)
		s.commit(nil, w)
	}
	if all, some := s.sorts(store.Query{}), s.sorts(store.Query{Limit: 5}); len(all) != 6 || len(some) != 5 {
		s.Fatalf("got %v and, with a limit of 5, %v", all, some)
	}
}

func (s suite) due() {
	now := time.UnixMilli(1_800_000_000_000)
	at := func(name string, due time.Time) store.Write {
		w := put("head", store.Any)
		w.Partition, w.Due = name, due
		return w
	}
	gone := at("deleted", now)
	s.commit(nil, gone, at("early", now.Add(-time.Hour)), at("exact", now), at("late", now.Add(time.Millisecond)),
		at("never", time.Time{}), at("moved", now), at("cleared", now))
	s.commit(nil, at("moved", now.Add(time.Hour)), at("cleared", time.Time{}),
		store.Write{Item: store.Item{Key: gone.Key}, IfRev: store.Any, Delete: true})

	got, err := s.table.Due(s.Context(), now)
	want := []store.Item{{Key: at("early", now).Key, Due: now.Add(-time.Hour)}, {Key: at("exact", now).Key, Due: now}}
	if err != nil || !cmp.Equal(got, want, cmpopts.SortSlices(func(a, b store.Item) bool { return a.Partition < b.Partition })) {
		s.Fatalf("Due = %v, %v; want %v", got, err, want)
	}
}

func (s suite) limits() {
	large := put("large", store.Absent)
	large.Value = make([]byte, store.MaxValueBytes+1)
	var many []store.Write
	for i := range store.MaxWrites + 1 {
		many = append(many, put(fmt.Sprint(i), store.Absent))
	}
	for _, writes := range [][]store.Write{{large}, many} {
		if err := s.table.Commit(s.Context(), writes...); err == nil || errors.Is(err, store.ErrConflict) {
			s.Errorf("Commit of %d writes = %v, want a size error", len(writes), err)
		}
	}
	s.commit(nil, many[1:]...)
}

// largeRecord is too large for one transaction, so some of its chunks go ahead, each on its condition.
func (s suite) largeRecord() {
	rev := store.Absent
	for range 2 {
		want := strings.Repeat(rand.Text(), 170_000)
		if err := record.Save(s.Context(), s.table, key("a"), rev, want); err != nil {
			s.Fatal(err)
		}
		if err := record.Save(s.Context(), s.table, key("a"), rev, want); !errors.Is(err, store.ErrConflict) {
			s.Fatalf("a write that was overtaken gave %v", err)
		}
		got, landed, err := record.Get[string](s.Context(), s.table, key("a"))
		if err != nil || got != want {
			s.Fatalf("got %d of %d bytes, error %v", len(got), len(want), err)
		}
		rev = landed
	}
}
