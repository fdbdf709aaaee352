package simulation

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// tick is the clock's grain. It covers the product's longest unseeded
	// sleep, the jitter after a lost race, whose length so changes no schedule.
	tick = 200 * time.Millisecond
	// maxEvents is far more than any schedule that makes progress needs.
	maxEvents = 100_000
)

// scheduler runs one event at a time, and only while every goroutine of the product is blocked.
type scheduler struct {
	dice  *rand.Rand
	start time.Time
	// agenda has the soonest event last.
	agenda []event
	// alive counts processes, and born numbers them.
	alive, born int
	halted      bool

	mu       sync.Mutex
	arrivals []arrival
	arrived  chan struct{}
	// round counts the times that arrivals were admitted, and twins joins those of one round that are alike.
	round atomic.Int64
	twins singleflight.Group
}

type event struct {
	at time.Duration
	// lot orders the events of one tick.
	lot uint32
	do  func()
}

// arrival is a goroutine that has stopped at a boundary.
type arrival struct {
	process int
	label   string
	admit   func()
}

func (s *scheduler) after(wait time.Duration, do func()) {
	e := event{at: roundUp(time.Since(s.start) + max(0, wait)), lot: s.dice.Uint32(), do: do}
	i, _ := slices.BinarySearchFunc(s.agenda, e, func(a, b event) int { return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(b.lot, a.lot)) })
	s.agenda = slices.Insert(s.agenda, i, e)
}

// upTo is a whole number of ticks, under a limit.
func (s *scheduler) upTo(limit time.Duration) time.Duration {
	return time.Duration(s.dice.Int64N(int64(limit/tick))) * tick
}

func roundUp(d time.Duration) time.Duration { return (d + tick - 1).Truncate(tick) }

// arrive is the only method that the product's goroutines call.
func (s *scheduler) arrive(a arrival) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrivals = append(s.arrivals, a)
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

// run reports whether everything came to rest by itself.
func (s *scheduler) run() bool {
	for events := 0; ; {
		synctest.Wait()
		s.admit()
		last := len(s.agenda) - 1
		switch {
		case last >= 0 && s.agenda[last].at <= time.Since(s.start):
			next := s.agenda[last]
			s.agenda, events, s.halted = s.agenda[:last], events+1, events >= maxEvents
			next.do()
		case last >= 0:
			s.idle(time.After(s.agenda[last].at - time.Since(s.start)))
		case s.alive > 0:
			s.idle(nil)
		default:
			return !s.halted
		}
	}
}

// admit takes arrivals in an order that does not depend on how goroutines raced.
func (s *scheduler) admit() {
	select {
	case <-s.arrived:
	default:
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.SortFunc(s.arrivals, func(a, b arrival) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.label, b.label))
	})
	for _, a := range s.arrivals {
		a.admit()
	}
	s.arrivals = s.arrivals[:0]
	s.round.Add(1)
}

// idle lets time pass until the next event, or the tick after a process wakes from a sleep of its own.
func (s *scheduler) idle(next <-chan time.Time) {
	select {
	case <-next:
	case <-s.arrived:
		select {
		case s.arrived <- struct{}{}: // It is admit's to take.
		default:
		}
		time.Sleep(roundUp(time.Since(s.start)) - time.Since(s.start))
	}
}
