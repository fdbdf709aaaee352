package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"interlock/internal/local/memory"
	"interlock/internal/state/store"
	"interlock/internal/test/capacity"
)

// What DynamoDB gives one partition key in a second.
const (
	MaxWriteUnits = 1000
	MaxReadUnits  = 3000
)

var errThrottled = errors.New("the key's throughput is used up")

// Tables refuse a request that would take a key past its limit in a second of the clock.
// They have no burst capacity, and never split a key's items.
type Tables struct {
	mu     sync.Mutex
	tables map[string]*memory.Table
	// used has the units of this second, and peaks the most of any second, by kind of key. Units is zero in their keys.
	second      int64
	used, peaks map[capacity.Use]int
	throttled   int
}

func newTables() *Tables {
	return &Tables{tables: map[string]*memory.Table{}, used: map[capacity.Use]int{}, peaks: map[capacity.Use]int{}}
}

// onlooker returns a table whose requests take no time and no units.
func (t *Tables) onlooker(name string) store.Store {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tables[name] == nil {
		t.tables[name] = memory.New()
	}
	return t.tables[name]
}

// open leaves out a stack's compression, which only makes the keys of single runs less busy.
func (t *Tables) open(name string) store.Store {
	return distant{capacity.Table{Store: t.onlooker(name), Charge: t.charge}}
}

func (t *Tables) charge(uses ...capacity.Use) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := time.Now().Unix(); now != t.second {
		t.second = now
		clear(t.used)
	}
	for _, use := range uses {
		key, limit := capacity.Use{Key: use.Key, Write: use.Write}, MaxReadUnits
		if use.Write {
			limit = MaxWriteUnits
		}
		if t.used[key]+use.Units > limit {
			t.throttled++
			return errThrottled
		}
		t.used[key] += use.Units
		name, _, _ := strings.Cut(use.Key, "#")
		kind := capacity.Use{Key: name, Write: use.Write}
		t.peaks[kind] = max(t.peaks[kind], t.used[key])
	}
	return nil
}

// Busiest returns the most that one key of each kind has used in a second, and how many requests were refused.
func (t *Tables) Busiest() (peaks []capacity.Use, throttled int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for kind, units := range t.peaks {
		kind.Units = units
		peaks = append(peaks, kind)
	}
	slices.SortFunc(peaks, func(a, b capacity.Use) int { return cmp.Or(b.Units-a.Units, strings.Compare(a.Key, b.Key)) })
	return peaks, t.throttled
}

// distant serves each request half way through its latency.
type distant struct{ store.Store }

func (d distant) Get(ctx context.Context, key store.Key) (store.Item, error) {
	time.Sleep(Latency / 2)
	defer time.Sleep(Latency / 2)
	return d.Store.Get(ctx, key)
}

func (d distant) Range(ctx context.Context, q store.Query) ([]store.Item, error) {
	time.Sleep(Latency / 2)
	defer time.Sleep(Latency / 2)
	return d.Store.Range(ctx, q)
}

func (d distant) Commit(ctx context.Context, writes ...store.Write) error {
	time.Sleep(Latency / 2)
	defer time.Sleep(Latency / 2)
	return d.Store.Commit(ctx, writes...)
}
