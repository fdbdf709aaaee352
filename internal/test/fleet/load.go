package fleet

import (
	"fmt"
	"sync"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/state/sweeper"
	"interlock/internal/test/testkit"
)

// Load is a steady stream of refunds.
type Load struct {
	PerSecond, Seconds, Tenants int
	// Aged adds the work that runs of earlier days bring at the same rate: each run's look-ups and removal follow it at once, on later clocks.
	Aged bool
}

// Warm starts instances over a minute, as Lambda would have before a load is steady. Each has read what an instance keeps.
func (f *Fleet) Warm(instances int) {
	support, err := f.config.Agents.Get("support")
	testkit.Must(f.t, err)
	var group sync.WaitGroup
	for i := range instances {
		group.Go(func() {
			time.Sleep(time.Minute * time.Duration(i) / time.Duration(instances))
			instance := f.instance()
			_, specErr := instance.Journal.Specs.Freeze(f.t.Context(), support.Spec)
			if _, err := instance.Decisions.PausedFor(f.t.Context(), fmt.Sprint(i), time.Now()); err != nil || specErr != nil {
				f.t.Error(specErr, err)
			}
			f.release(instance)
		})
	}
	group.Wait()
}

// Serve sends a load, and returns the heads of its runs once no message is left.
func (f *Fleet) Serve(load Load) []journal.Head {
	ids := make([]string, load.PerSecond*load.Seconds)
	f.aged = load.Aged
	for i := range ids {
		f.busy.Go(func() { ids[i] = f.Request(fmt.Sprint("tenant-", i%load.Tenants), i) })
		time.Sleep(time.Second / time.Duration(load.PerSecond))
	}
	f.Wait()
	sweep := sweeper.Sweeper{Journal: journal.New(f.Tables.onlooker("runs")), Queue: mail{f}}
	for range 4 { // A run whose request was throttled waits for the sweep, and can be throttled again.
		time.Sleep(time.Minute)
		_, err := sweep.Sweep(f.t.Context(), time.Now())
		testkit.Must(f.t, err)
		f.Wait()
	}
	heads := make([]journal.Head, len(ids))
	for i, id := range ids {
		heads[i] = f.head(id)
	}
	return heads
}

func (f *Fleet) head(id string) journal.Head {
	head, err := journal.New(f.Tables.onlooker("runs")).Head(f.t.Context(), id)
	if err != nil {
		f.t.Error(err)
	}
	return head
}

// age takes a run that has ended through each later time at which the sweep would wake it.
func (f *Fleet) age(id string) {
	for head := f.head(id); head.Status == run.Done && !head.Due.IsZero() && !f.t.Failed(); head = f.head(id) {
		time.Sleep(Latency)
		f.deliver(id, time.Until(head.Due)+time.Second)
	}
}
