package run_test

import (
	"reflect"
	"testing"
	"time"

	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
)

func TestEventsFoldIntoWhereTheRunIs(t *testing.T) {
	t.Parallel()
	type place struct {
		status                     run.Status
		open, approvals, referrals int
		// ticket is set if the latest call holds one, and so may have been sent.
		ticket bool
	}
	parked, held := run.Event{Parked: &struct{}{}}, run.Event{Held: &run.Hold{Code: "paused"}}
	for name, c := range map[string]struct {
		events history
		want   place
	}{
		"accepted":                  {accepted(), place{status: run.Queued}},
		"started":                   {started(), place{status: run.Running}},
		"held":                      {started().then(held), place{status: run.Waiting}},
		"released":                  {started().then(held, run.Event{Released: &struct{}{}}), place{status: run.Running}},
		"with a call":               {proposed("refund"), place{status: run.Running, open: 1}},
		"granted":                   {granted(), place{status: run.Running, open: 1, ticket: true}},
		"put off with nothing done": {granted().then(deferred(outage())), place{status: run.Running, open: 1}},
		"put off in doubt":          {granted().then(deferred(doubt())), place{status: run.Running, open: 1, ticket: true}},
		"resolved":                  {granted().then(resolved(success())), place{status: run.Running, ticket: true}},
		"parked":                    {escalated().then(parked), place{status: run.Waiting, open: 1, approvals: 1}},
		"approved, not yet granted": {escalated().then(parked, decided(run.Approve)), place{status: run.Running, open: 1}},
		"withdrawn while parked":    {escalated().then(parked, run.Event{Call: 1, Withdrawn: &struct{}{}}), place{status: run.Running, open: 1}},
		"cancelled while parked":    {escalated().then(parked, stopping(run.Cancelled)), place{status: run.Running, open: 1}},
		"ended in doubt":            {granted().then(resolved(doubt()), referred(), finished()), place{status: run.Done, referrals: 1, ticket: true}},
		"settled since":             {granted().then(resolved(doubt()), referred(), finished(), settled(success())), place{status: run.Done, ticket: true}},
	} {
		state := c.events.fold(t)
		view := state.View()
		got := place{status: view.Status, open: len(state.Open()), approvals: len(view.WaitingFor), referrals: len(state.Referrals())}
		for _, call := range state.Calls() {
			got.ticket = call.Ticket() != nil
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAnEventThatCannotComeNextIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	second := grant()
	second.Call = 2
	for name, c := range map[string]struct {
		events history
		next   run.Event
	}{
		"a start with no request":            {nil, run.Event{Started: &run.Start{}}},
		"a second request":                   {accepted(), accepted()[0]},
		"an event of no kind":                {started(), run.Event{}},
		"an event of two kinds":              {started(), run.Event{Parked: &struct{}{}, Recovered: &struct{}{}}},
		"a model call before the start":      {accepted(), asked()},
		"a model call while a call is open":  {granted(), asked()},
		"a stop with no cause":               {started(), run.Event{Stopping: &run.Ending{Reason: run.Failed}}},
		"a grant for no such call":           {proposed("refund"), second},
		"a grant after the result":           {granted().then(resolved(success())), grant()},
		"a grant after the end":              {proposed("refund").then(finished()), grant()},
		"a second result":                    {granted().then(resolved(success())), resolved(refusal("closed"))},
		"a decision that nobody asked for":   {granted(), decided(run.Approve)},
		"a second decision":                  {escalated().then(decided(run.Reject)), decided(run.Approve)},
		"a referral of a known outcome":      {granted().then(resolved(success())), referred()},
		"later word of an open call":         {granted(), settled(success())},
		"later word of a write that failed":  {granted().then(resolved(refusal("closed"))), settled(success())},
		"later word of a call with no grant": {proposed("balance").then(resolved(success())), settled(refusal("closed"))},
		"a second ending":                    {started().then(finished()), finished()},
	} {
		state := c.events.fold(t)
		c.next.At, c.next.Took = epoch().Add(time.Minute), time.Second
		if err := state.Apply(c.next); err == nil {
			t.Errorf("%s was taken", name)
		} else if !reflect.DeepEqual(state, c.events.fold(t)) {
			t.Errorf("%s changed the state", name)
		}
	}
}

func TestAModelCallCountsAtItsWorstUntilItsCostIsKnown(t *testing.T) {
	t.Parallel()
	paid := model.Tokens{Input: 100, Output: 20}
	for name, c := range map[string]struct {
		events history
		want   run.Usage
	}{
		"asked":            {history{asked()}, run.Usage{Steps: 1, UnconfirmedTokens: 5000, CostMicroUSD: 900}},
		"answered":         {history{asked(), calls("refund")}, run.Usage{Steps: 1, Tokens: paid, CostMicroUSD: 30}},
		"throttled":        {history{asked(), failed(model.Throttled)}, run.Usage{}},
		"lost":             {history{asked(), failed(model.Lost)}, run.Usage{Steps: 1, UnconfirmedTokens: 5000, CostMicroUSD: 900}},
		"lost with worker": {history{asked(), asked(), calls("refund")}, run.Usage{Steps: 2, Tokens: paid, UnconfirmedTokens: 5000, CostMicroUSD: 930}},
	} {
		if got := started().then(c.events...).fold(t).Usage; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestFailedTriesAreNotActiveTime(t *testing.T) {
	t.Parallel()
	took := func(seconds time.Duration, e run.Event) run.Event {
		e.Took = seconds * time.Second
		return e
	}
	state := started().then(
		took(1, asked()), took(2, failed(model.Unavailable)), run.Event{Held: &run.Hold{Retrying: true}},
		took(100, asked()), took(100, failed(model.Unavailable)),
		took(100, asked()), took(4, calls("refund")),
	).fold(t)
	if state.Active != 5*time.Second {
		t.Errorf("after the model's outage: got %s", state.Active)
	}
	if active := granted().then(took(100, deferred(outage())), took(3, resolved(success()))).fold(t).Active; active != 3*time.Second {
		t.Errorf("after a tool's outage: got %s", active)
	}
}

func TestOnlyDeathsWithNoProgressBetweenThemAddUp(t *testing.T) {
	t.Parallel()
	died := run.Event{Recovered: &struct{}{}}
	for name, c := range map[string]struct {
		events history
		want   int
	}{
		"asking is no progress": {started().then(died, asked(), died), 2},
		"a reply is":            {started().then(died, asked(), calls("refund"), died), 1},
		"so is a result":        {granted().then(died, resolved(success()), died), 1},
		"a failed try is not":   {granted().then(died, deferred(outage()), died), 2},
		"except in an outage":   {granted().then(run.Event{Held: &run.Hold{Retrying: true}}, died, deferred(outage()), died), 1},
	} {
		if got := c.events.fold(t).Recoveries; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestAFlawedReplyMakesNoCalls(t *testing.T) {
	t.Parallel()
	flawed := calls("refund")
	flawed.Replied.Flaw = "too_deep"
	if state := started().then(asked(), flawed).fold(t); len(state.Steps) != 1 || len(state.Calls()) != 0 {
		t.Errorf("got %d steps and %d calls", len(state.Steps), len(state.Calls()))
	}
}

func TestAnEditIsWhatGoesToTheGateNext(t *testing.T) {
	t.Parallel()
	edit := decided(run.Edit)
	edit.Decided.Arguments = []byte(`{"amount":500}`)
	call := escalated().then(edit).fold(t).Calls()[0]
	if string(call.Proposed()) != `{"amount":500}` || string(call.Input) != arguments || call.Ruling != nil {
		t.Errorf("it proposes %s in place of %s, under the ruling %+v", call.Proposed(), call.Input, call.Ruling)
	}
}

func TestARunIsRequestedWhenItsRequestFirstArrived(t *testing.T) {
	t.Parallel()
	earlier := epoch().Add(-time.Hour)
	for arrived, want := range map[time.Time]time.Time{{}: epoch(), earlier: earlier, epoch().Add(time.Hour): epoch()} {
		events := accepted()
		events[0].Arrival.At = arrived
		if got := events.fold(t).RequestedAt; !got.Equal(want) {
			t.Errorf("having arrived at %s: got %s, want %s", arrived, got, want)
		}
	}
}
