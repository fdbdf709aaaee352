package journal_test

import (
	"errors"
	"testing"
	"time"

	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/local/memory"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

const (
	retention = 24 * time.Hour
	// private is in everything that a run is asked and answers, so that a test can search the table for it.
	private = "marmalade"
)

// world is a journal, with its table and the time.
type world struct {
	*journal.Journal
	t     *testing.T
	table *memory.Table
	now   time.Time
}

func newWorld(t *testing.T) *world {
	table := memory.New()
	return &world{Journal: journal.New(table), t: t, table: table, now: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)}
}

func request(key string) run.Request {
	return run.Request{RequestID: key, Actor: actor.Actor{ID: "ada-lovelace", Tenant: "acme"}, Body: run.Body{Agent: "clerk", Input: "Send me " + private}}
}

func admitAll() journal.Admission {
	return journal.Admission{Check: func(run.Request) error { return nil }}
}

func (w *world) create(req run.Request) journal.Head {
	w.t.Helper()
	head, _, err := w.Create(w.t.Context(), req, w.now, admitAll())
	testkit.Must(w.t, err)
	return head
}

// calling makes a run whose model has made a call.
func (w *world) calling(key string) journal.Head {
	w.t.Helper()
	return w.append(w.create(request(key)), run.Event{Started: &run.Start{}}, run.Event{Asked: &run.Attempt{}}, replied())
}

func (w *world) head(id string) journal.Head {
	w.t.Helper()
	head, err := w.Head(w.t.Context(), id)
	testkit.Must(w.t, err)
	return head
}

// change is the commit that adds some events to a run, as it was at a head.
func (w *world) change(from journal.Head, events ...run.Event) journal.Change {
	w.t.Helper()
	state, err := w.Load(w.t.Context(), from)
	testkit.Must(w.t, err)
	for i := range events {
		events[i].At = w.now
		testkit.Must(w.t, state.Apply(events[i]))
	}
	return journal.Change{State: state, Events: events, Now: w.now, Retention: retention}
}

func (w *world) try(from journal.Head, change journal.Change) error {
	_, _, err := w.Commit(w.t.Context(), from, change)
	return err
}

func (w *world) commit(from journal.Head, change journal.Change) journal.Head {
	w.t.Helper()
	to, _, err := w.Commit(w.t.Context(), from, change)
	testkit.Must(w.t, err)
	return to
}

func (w *world) append(from journal.Head, events ...run.Event) journal.Head {
	w.t.Helper()
	return w.commit(from, w.change(from, events...))
}

func (w *world) isDue(id string, by time.Time) bool {
	w.t.Helper()
	all, err := w.Due(w.t.Context(), by)
	testkit.Must(w.t, err)
	for _, due := range all {
		if due.ID == id {
			return true
		}
	}
	return false
}

func (w *world) wantConflict(err error) {
	w.t.Helper()
	if !errors.Is(err, store.ErrConflict) {
		w.t.Fatalf("got %v, want a conflict", err)
	}
}

func (w *world) wantCode(err error, code string) {
	w.t.Helper()
	if !fault.Is(err, code) {
		w.t.Fatalf("got %v, want %s", err, code)
	}
}

const arguments = `{"note":"` + private + `"}`

func replied() run.Event {
	block := model.Block{ToolUse: &model.ToolUse{ID: "use_1", Name: "credit", Input: []byte(arguments)}}
	return run.Event{Replied: &run.Answer{Reply: model.Reply{Stop: model.UseTools, Blocks: []model.Block{block}}}}
}

func granted(charges ...ceiling.Charge) run.Event {
	return run.Event{Call: 1, Ruled: &run.Ruling{Verdict: run.Allow, Arguments: []byte(arguments), Ticket: &contract.Ticket{Key: "key"}, Charges: charges}}
}

func (w *world) question(head journal.Head) run.Approval {
	return run.Approval{
		ID: "apr_" + head.ID, Kind: run.AboutAction, RunID: head.ID, Subject: "subject", ResourceKey: "resource", Arguments: []byte(arguments), CreatedAt: w.now,
	}
}

func escalated(approval run.Approval) run.Event {
	return run.Event{Call: 1, Ruled: &run.Ruling{Verdict: run.Escalate, Arguments: []byte(arguments), Approval: &approval}}
}

func decided(approval run.Approval, choice run.Choice) run.Event {
	return run.Event{Call: 1, Decided: &run.Decision{ApprovalID: approval.ID, Choice: choice}}
}

func resolved(status contract.Status) run.Event {
	return run.Event{Call: 1, Resolved: &contract.Outcome{Status: status}}
}

func finished() run.Event {
	return run.Event{Finished: &run.Ending{Reason: run.FinalAnswer, Output: []byte(`{"reply":"` + private + `"}`)}}
}
