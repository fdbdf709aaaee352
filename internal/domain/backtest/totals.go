package backtest

import (
	"hash/maphash"
	"maps"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/contract"
)

const day = 24 * time.Hour

// totals stands in for the journal's counts and the tools' ledgers. Its keys are hashes, since a day can have a total for each customer.
type totals struct {
	seed        maphash.Seed
	today       time.Time
	daily, ever map[uint64]int64
	// unledgered has the end of the dedupe window of each write that is made here, and was not then. A real ledger knew of the rest.
	unledgered map[uint64]int64
}

func newTotals() totals {
	return totals{seed: maphash.MakeSeed(), daily: map[uint64]int64{}, ever: map[uint64]int64{}, unledgered: map[uint64]int64{}}
}

// key keeps shadow runs apart, since they can be copies of live ones.
func (t *totals) key(mode run.Mode, name string) uint64 {
	return maphash.String(t.seed, string(mode)+name)
}

// reach forgets what no longer counts by a time.
func (t *totals) reach(now time.Time) {
	if today := now.UTC().Truncate(day); today.After(t.today) {
		t.today = today
		clear(t.daily)
		maps.DeleteFunc(t.unledgered, func(_ uint64, until int64) bool { return until <= now.Unix() })
	}
}

// each calls visit with every charge of a call, and the totals that it goes into.
func (t *totals) each(a agent.Agent, call views.Ruled, visit func(ceiling.Charge, map[uint64]int64, uint64)) {
	write := ceiling.Write{Tool: a.Tools[call.Tool], Actor: call.Actor, Arguments: call.Arguments, At: call.At}
	for _, c := range a.Ceilings {
		counts := t.ever
		if c.Daily {
			counts = t.daily
		}
		if c.Covers(write.Tool.Name) {
			charge := c.Charge(write)
			visit(charge, counts, t.key(call.Mode, charge.Total))
		}
	}
}

// breach names the first ceiling that has no room for a call, if any.
func (t *totals) breach(a agent.Agent, call views.Ruled) (name string) {
	t.each(a, call, func(charge ceiling.Charge, counts map[uint64]int64, key uint64) {
		if name == "" && counts[key]+charge.Amount > charge.Limit {
			name = charge.Ceiling
		}
	})
	return name
}

// add counts a call as made.
func (t *totals) add(a agent.Agent, call views.Ruled) {
	t.each(a, call, func(charge ceiling.Charge, counts map[uint64]int64, key uint64) { counts[key] += charge.Amount })
	if tool := a.Tools[call.Tool]; tool.Effect != nil && call.Made == nil && !tool.SetsState() {
		t.unledgered[t.effect(tool, call)] = call.At.Add(time.Duration(tool.Effect.WindowMS) * time.Millisecond).Unix()
	}
}

// repeats reports whether the ledger would have known a call for an earlier one.
func (t *totals) repeats(tool contract.Contract, call views.Ruled) bool {
	return tool.Effect != nil && !call.Repeat && call.At.Unix() < t.unledgered[t.effect(tool, call)]
}

func (t *totals) effect(tool contract.Contract, call views.Ruled) uint64 {
	return t.key(call.Mode, tool.Identify(call.Actor, call.Arguments).Key)
}
