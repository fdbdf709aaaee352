// Package simulation plays seeded schedules of faults against the real API, worker, gate, tool
// kit and sweep, on a virtual clock, and holds what the downstream saw to the promises.
// Only the ports are simulated. One seed always gives one schedule.
package simulation

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"interlock/internal/local/memory"
	"interlock/internal/state/journal"
	"interlock/internal/state/sweeper"
)

// Report is what came of one schedule.
type Report struct {
	// Broken has each promise that did not hold, and how.
	Broken []string
	// Tally counts the faults that struck, and what the runs did.
	Tally map[string]int
	// Story has every step, if it was asked for.
	Story []string
}

// Play runs the schedule of a seed to its end. A stack plays one at a time.
func (s *Stack) Play(t *testing.T, seed uint64, narrate bool) (report Report) {
	synctest.Test(t, func(*testing.T) {
		dice := rand.New(rand.NewPCG(seed, 0))
		set := pickSetting(dice)
		if set.daily { // The virtual clock starts at midnight.
			time.Sleep(24*time.Hour - time.Duration(1+dice.IntN(1+dice.IntN(600)))*time.Second)
		}
		w := newWorld(s, dice, set, narrate)
		w.tell("the setting is %+v", set)
		s.panicked = func(line string) { w.broke("P5", "a worker panicked: %s", line) }
		w.planRequests()
		w.planDeploy()
		w.planRollback()
		w.planPause()
		w.planErasure()
		w.after(sweepEvery, w.sweep)
		w.rest()
		w.judge()
		report = w.report
	})
	return report
}

// world is everything outside the product. Only the scheduler's goroutine touches it.
type world struct {
	scheduler
	stack   *Stack
	setting setting
	weather weather
	report  Report
	narrate bool

	tables map[string]*memory.Table
	// journal reads the runs table as an onlooker, whom no fault reaches.
	journal *journal.Journal
	sweeper *sweeper.Sweeper
	// harness and tools are the releases that new processes get.
	harness, tools *release
	rollback       rollback
	outages        map[hazard]outage
	standstill     standstill
	// erasedAt is when an operator first asked for the caller to be erased.
	erasedAt time.Time
	// admitted counts the runs that the API accepted, by their window.
	admitted map[time.Time]int

	// kind is the write that every request of the schedule asks for.
	kind kind
	bank bank
	// bankAnswer is what the bank says while it is down.
	bankAnswer error

	errands []*errand
	// stored counts the errands that have been.
	stored    int
	proposals map[string]*proposal
	calls     map[string]*call
	questions []*question
}

func newWorld(stack *Stack, dice *rand.Rand, set setting, narrate bool) *world {
	w := &world{
		scheduler: scheduler{dice: dice, start: time.Now(), arrived: make(chan struct{}, 1)},
		stack:     stack, setting: set, admitted: map[time.Time]int{}, report: Report{Tally: map[string]int{}}, narrate: narrate,
		tables:  map[string]*memory.Table{runsTable: memory.New(), decisionsTable: memory.New(), cardsTable: memory.New(), draftsTable: memory.New(), ledgerTable: memory.New()},
		sweeper: newSweeper(), harness: stack.first, tools: stack.first,
		outages: map[hazard]outage{}, proposals: map[string]*proposal{}, calls: map[string]*call{},
	}
	w.weather, w.journal = forecast(w.dice), journal.New(w.tables[runsTable])
	w.kind, w.bankAnswer = pick(w, w.weather.kinds()...), w.pickBankAnswer()
	w.startStack(pick(w, 0, 2<<10, 8<<10)) // Only events that have left the head can be damaged.
	return w
}

// rest plays until nothing is left to happen, and ends the faults.
func (w *world) rest() {
	if !w.run() {
		w.broke("P5", "the schedule was still busy after %d events", maxEvents)
	}
	w.weather.calm = 0
	clear(w.outages)
}

func (w *world) tell(format string, args ...any) {
	if w.narrate {
		w.report.Story = append(w.report.Story, fmt.Sprintf("%9s ", time.Since(w.start))+fmt.Sprintf(format, args...))
	}
}

func (w *world) count(what string) { w.report.Tally[what]++ }

func (w *world) broke(promise, format string, args ...any) {
	w.report.Broken = append(w.report.Broken, promise+": "+fmt.Sprintf(format, args...))
	w.tell("BROKEN %s", w.report.Broken[len(w.report.Broken)-1])
}

// planDeploy replaces the harness and the tools at separate moments, as a stack update does.
func (w *world) planDeploy() {
	if w.weather.odds[deploy] == 0 {
		return
	}
	at := w.upTo(pick(w, 10*time.Second, 10*time.Minute))
	w.after(at+w.upTo(3*time.Second), func() { w.tools = w.stack.second })
	w.after(at+w.upTo(3*time.Second), func() {
		w.harness = w.stack.second
		w.suffer(deploy)
	})
}

func pick[T any](w *world, choices ...T) T { return choices[w.dice.IntN(len(choices))] }

func (w *world) oneIn(n int) bool { return w.dice.IntN(n) == 0 }
