package journal

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/store"
	"interlock/shared/contract"
)

// maxCompensations bounds what is shown of one effect.
const maxCompensations = 20

const compensationPrefix = "undo#"

// withLatest adds to one of a head's lists, and keeps it short.
func withLatest[T any](list []T, latest T) []T {
	const most = 100
	return append(slices.Clone(list[max(0, len(list)+1-most):]), latest)
}

// effectRef finds an effect in the index of those that happened.
type effectRef struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
}

// grantRef finds a write in its tool's ledger, by its downstream key.
type grantRef struct {
	Tool string `json:"tool"`
	Call string `json:"call"`
	Key  string `json:"key"`
}

func (h *Head) noteGranted(ref grantRef) {
	if !slices.Contains(h.Granted, ref) {
		h.Granted = withLatest(h.Granted, ref)
	}
}

func (h *Head) noteMade(ref effectRef) {
	if h.Result == nil {
		h.Made = withLatest(h.Made, ref)
	}
}

// maxKeptArguments keeps an unsettled write out of chunks.
const maxKeptArguments = 8 << 10

// unsettledWrite also has what it takes to settle the write if its journal is lost. It is deleted before its run can be erased.
type unsettledWrite struct {
	views.Effect
	Arguments json.RawMessage  `json:"arguments,omitempty"`
	Ticket    *contract.Ticket `json:"ticket,omitempty"`
	Charges   []ceiling.Charge `json:"charges,omitempty"`
}

func unsettledOf(s *run.State, call *run.Call) unsettledWrite {
	w := unsettledWrite{Effect: views.EffectOf(s, call), Ticket: new(*call.Ticket()), Charges: call.Ruling.Charges}
	w.Ticket.Pinned = ""
	if len(call.Ruling.Arguments) <= maxKeptArguments {
		w.Arguments = call.Ruling.Arguments
	}
	return w
}

// syncEffects lists a write as unsettled from its grant, and moves or drops it with each later word.
func syncEffects(tx *transaction, head *Head, change Change) {
	s, last := change.State, change.Events[len(change.Events)-1]
	var open unsettledWrite
	for _, call := range s.Calls() {
		if last.Ruled != nil && last.Call == call.Number {
			call = new(*call)
			call.Ruling = last.Ruled
		}
		if call.Ticket() != nil && (call.Final() == nil || call.Final().Status == contract.Uncertain) {
			open = unsettledOf(s, call)
			head.noteGranted(grantRef{Tool: call.Name, Call: s.NameOf(call), Key: call.Ticket().DownstreamKey()})
		}
	}
	if was := s.Write(head.Unsettled); was != nil && open.ID != head.Unsettled {
		tx.delete(unsettled.key(*head, was.ProposedAt, head.Unsettled))
		if was.Applied() {
			put(tx, happened.key(*head, was.ProposedAt, head.Unsettled), store.Any, views.EffectOf(s, was))
			head.noteMade(effectRef{ID: head.Unsettled, At: was.ProposedAt})
		}
	}
	if granted := last.Ruled != nil && last.Ruled.Ticket != nil; open.ID != "" && (granted || open.ID != head.Unsettled) {
		put(tx, unsettled.key(*head, open.At, open.ID), store.Any, open)
	}
	head.Unsettled = open.ID
	for _, event := range change.Events {
		if event.Settled != nil && event.Settled.Status == contract.Rejected {
			failed := s.CallOf(event)
			tx.delete(happened.key(*head, failed.ProposedAt, s.EffectID(failed)))
		}
	}
}

// Effects lists writes by when they were proposed: those of one status, or with none those that happened or may have.
func (j Index) Effects(ctx context.Context, f Filter, status contract.Status) (effects []views.Effect, next string, err error) {
	timelines := map[contract.Status][]timeline{"": {unsettled, happened}, contract.Uncertain: {unsettled}, contract.Succeeded: {happened}}
	effects, next, err = follow[views.Effect](ctx, j.table, f, timelines[status]...)
	return slices.DeleteFunc(effects, func(e views.Effect) bool { return !f.admits(e.Tenant) }), next, err
}

func compensationKey(effect, position string) store.Key {
	return store.Key{Partition: runPrefix + run.IDFromEffect(effect), Sort: compensationPrefix + effect + "#" + position}
}

// Compensations returns the latest runs that were ordered to undo an effect, newest first.
func (v Viewer) Compensations(ctx context.Context, effect string) ([]run.View, error) {
	all := compensationKey(effect, "")
	query := store.Query{Partition: all.Partition, Prefix: all.Sort, Reverse: true}
	views, _, err := list(ctx, v.table, query, Page{Limit: maxCompensations}, func(ctx context.Context, id string) (run.View, error) {
		head, err := v.Head(ctx, id)
		if err != nil {
			return run.View{}, err
		}
		return v.View(ctx, head)
	})
	return views, err
}
