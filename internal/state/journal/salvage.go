package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/contract"
)

// Gap is the events after one number, up to and including another.
type Gap struct {
	After int `json:"after"`
	Last  int `json:"last"`
}

func (g Gap) holds(seq int) bool { return g.After < seq && seq <= g.Last }

// skip returns the number that the next sound event follows.
func (g Gap) skip(seq int) int {
	if g.holds(seq + 1) {
		return g.Last
	}
	return seq
}

// Salvage returns what can be saved of a damaged run: a head that steps over the damage and leaves it as it is, to be committed
// from, the events before the damage, and what else is known.
func (j Runs) Salvage(ctx context.Context, head Head) (Head, []Entry, run.Salvage, error) {
	known := run.Salvage{Run: head.Summary, Caller: head.Caller}
	_, sound, err := j.Whole(ctx, head)
	if record.Damaged(err) {
		sound = slices.DeleteFunc(sound, func(e Entry) bool { return head.Gap.Last > 0 && e.Seq > head.Gap.After })
		head.Gap, head.Idle = Gap{After: len(sound), Last: head.Seq}, Idle{}
		known.Happened, err = j.happenedUnrecorded(ctx, head, sound)
	}
	if err == nil && head.Unsettled != "" {
		known.Write, err = j.grant(ctx, head)
	}
	return head, sound, known, err
}

// happenedUnrecorded asks the index of effects for those of a run's whose outcome some events lack, in order.
func (j Runs) happenedUnrecorded(ctx context.Context, head Head, sound []Entry) (made []run.Grant, err error) {
	state := &run.State{}
	for _, entry := range sound {
		_ = state.Apply(entry.Event) // It has been folded before.
	}
	var refs []effectRef
	for _, call := range state.Open() { // A head from format 1 names none.
		refs = append(refs, effectRef{ID: state.EffectID(call), At: call.ProposedAt})
	}
	for _, ref := range head.Made {
		if state.Write(ref.ID) == nil {
			refs = append(refs, ref)
		}
	}
	for _, ref := range refs {
		effect, rev, err := record.Get[views.Effect](ctx, j.table, happened.key(head, ref.At, ref.ID))
		if err != nil && !record.Damaged(err) {
			return nil, err
		}
		if err == nil && rev != store.Absent {
			made = append(made, unsettledWrite{Effect: effect}.grant(ref.ID))
		}
	}
	return made, nil
}

// grant finds a run's unsettled write by its ID alone. It is nil if that record is damaged too.
func (j Runs) grant(ctx context.Context, head Head) (*run.Grant, error) {
	id := head.Unsettled
	items, err := j.table.Range(ctx, store.Query{Partition: unsettled.key(head, time.Time{}, id).Partition})
	i := slices.IndexFunc(items, func(item store.Item) bool { return strings.HasSuffix(item.Sort, "."+id) })
	if i < 0 {
		return nil, err
	}
	w, err := record.Decode[unsettledWrite](ctx, j.table, items[i])
	if record.Damaged(err) {
		return nil, nil
	}
	return new(w.grant(id)), err
}

// grant is as much of a write's as the record has.
func (w unsettledWrite) grant(id string) run.Grant {
	ruling := run.Ruling{Verdict: run.Allow, Arguments: w.Arguments, Ticket: cmp.Or(w.Ticket, new(contract.TicketOf(w.Key))), Charges: w.Charges}
	if ruling.Arguments == nil {
		ruling.Arguments = json.RawMessage("{}")
	}
	return run.Grant{EffectID: id, Tool: w.Tool, At: w.At, Ruling: ruling}
}
