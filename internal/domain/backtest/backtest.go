// Package backtest judges a period's calls by another policy, with the ceilings counted again in order. It is pure.
// It keeps only the calls of runs that overlap, and a day's totals, so a longer period needs no more memory.
package backtest

import (
	"slices"
	"sort"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/contract"
)

// Config says what to judge.
type Config struct {
	// Agents are all that there are, with the policy and the ceilings to try.
	Agents agent.Set
	// Judged names those whose calls are judged. The others' count towards shared ceilings as they did.
	Judged []string
	// Since starts the period. The calls of earlier runs only fill the ceilings.
	Since time.Time
	// See is given each call that would have gone another way.
	See func(Change)
}

// From is when the runs must start that a backtest is given, for every ceiling to be as full as it would have been.
func (cfg Config) From() time.Time {
	for _, name := range cfg.Judged {
		if slices.ContainsFunc(cfg.Agents[name].Ceilings, func(c ceiling.Ceiling) bool { return !c.Daily }) {
			return time.Time{}
		}
	}
	return cfg.Since.UTC().Truncate(day).Add(-agent.LongestAge(cfg.Agents))
}

// Backtest is one under way.
type Backtest struct {
	Config
	// ahead is what is yet to happen, in order. A run's calls can come long after those of runs that were accepted later.
	ahead   []step
	totals  totals
	reports map[string]*Report
}

// step is a call to judge, or one whose write is to be counted as it was made.
type step struct {
	at   time.Time
	call views.Ruled
	made bool
}

// New starts a backtest.
func New(cfg Config) *Backtest {
	return &Backtest{Config: cfg, totals: newTotals(), reports: map[string]*Report{}}
}

// Add takes the next call, in the order in which their runs were accepted.
func (b *Backtest) Add(call views.Ruled) {
	for len(b.ahead) > 0 && b.ahead[0].at.Before(call.RequestedAt) {
		b.takeStep()
	}
	if slices.Contains(b.Judged, call.Agent) && !call.RequestedAt.Before(b.Since) {
		b.schedule(step{at: call.At, call: call})
	} else {
		b.scheduleWrite(call)
	}
}

// Finish returns a report for each agent that had a call to judge.
func (b *Backtest) Finish() map[string]*Report {
	for len(b.ahead) > 0 {
		b.takeStep()
	}
	return b.reports
}

func (b *Backtest) schedule(s step) {
	b.ahead = slices.Insert(b.ahead, sort.Search(len(b.ahead), func(i int) bool { return b.ahead[i].at.After(s.at) }), s)
}

func (b *Backtest) scheduleWrite(call views.Ruled) {
	if call.Made != nil {
		call.Arguments, call.At = call.Made.Arguments, call.Made.At
		b.schedule(step{at: call.At, call: call, made: true})
	}
}

func (b *Backtest) takeStep() {
	next := b.ahead[0]
	b.ahead[0] = step{}
	b.ahead = b.ahead[1:]
	b.totals.reach(next.at)
	if next.made {
		b.totals.add(b.Agents[next.call.Agent], next.call)
	} else {
		b.judge(next.call)
	}
}

func (b *Backtest) judge(call views.Ruled) {
	if b.reports[call.Agent] == nil {
		b.reports[call.Agent] = newReport()
	}
	a, report := b.Agents[call.Agent], b.reports[call.Agent]
	tool, known := a.Tools[call.Tool]
	if !known || call.Moot || b.totals.repeats(tool, call) {
		report.Unaffected++
		return
	}
	answer := ask(a, call, "")
	if answer.Confirm && unconfirmed(call) {
		report.Unaffected++
		return
	}
	if breached := b.totals.breach(a, call); answer.Verdict == run.Allow && breached != "" {
		answer = ask(a, call, breached)
		report.OverCeiling++
	}
	switch {
	case answer.Verdict == run.Escalate: // People are taken to decide as they did, and to say yes to what needed nobody then.
		b.scheduleWrite(call)
	case answer.Verdict == run.Allow && !call.Failed:
		b.totals.add(a, call)
	}
	if change, differs := report.count(tool, call, answer); differs {
		b.See(change)
	}
}

// ask goes through the gate, which has rules of its own.
func ask(a agent.Agent, call views.Ruled, breached string) policy.Answer {
	g := gate.Gate{State: &run.State{Request: run.Request{Actor: call.Actor}, AcceptedAt: call.RequestedAt}, Agent: a}
	asked := &run.Call{}
	asked.Name = call.Tool
	if call.Repeat {
		asked.Repeats = &run.Repetition{}
	}
	return g.AskPolicy(asked, gate.Evidence{Prepared: contract.Prepared{Arguments: call.Arguments, Facts: call.Facts}, Trace: call.Trace, Breached: breached}, call.At)
}

// unconfirmed reports whether a call went no further than asking its requester.
func unconfirmed(call views.Ruled) bool {
	return len(call.Askings) > 0 && call.Askings[0].Kind == run.AboutIntent && call.Askings[0].Choice != run.Approve
}
