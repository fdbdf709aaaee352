package journal

import (
	"context"
	"slices"
	"time"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
)

const (
	// maxSearched bounds the runs that one page of a search looks at, and searchStep is how many it reads at once after its first few.
	maxSearched = 2000
	searchStep  = 200
)

// Search selects runs.
type Search struct {
	Filter
	// Caller is an ID. With a tenant it has an index of its own, and so has Held.
	Caller string
	Held   bool
	// Wanted is the rest of the test.
	Wanted func(Head) bool
}

// Activity lists the runs that a search finds, newest first.
func (j Index) Activity(ctx context.Context, s Search) (runs []views.Activity, next string, err error) {
	runs, s.NewestFirst = []views.Activity{}, true
	wanted := s.Limit
	for searched := 0; searched < maxSearched; searched += s.Limit {
		if searched > 0 {
			s.Limit = searchStep
		}
		heads, next, err := j.candidates(ctx, s)
		if err != nil {
			return nil, "", err
		}
		for i, head := range heads {
			if (s.Caller == "" || head.Caller.ID == s.Caller) && s.Wanted(head) {
				runs = append(runs, head.activity())
			}
			if len(runs) == wanted && i < len(heads)-1 {
				return runs, position(head.CreatedAt, head.ID), nil
			}
		}
		s.Cursor = next
		if next == "" || len(runs) == wanted {
			break
		}
	}
	return runs, s.Cursor, nil
}

// candidates reads a page of the narrowest index that a search allows.
func (j Index) candidates(ctx context.Context, s Search) (heads []Head, next string, err error) {
	var accepted []Accepted
	switch {
	case s.Held:
		accepted, next, err = j.accepted(ctx, s.Filter, held)
	case s.Caller != "" && s.Tenant != "":
		accepted, next, err = j.acceptedFrom(ctx, s.Filter, actor.Actor{ID: s.Caller, Tenant: s.Tenant})
	default:
		accepted, next, err = j.All(ctx, s.Filter)
	}
	if err != nil {
		return nil, "", err
	}
	heads, err = parallel.Map(ctx, accepted, func(ctx context.Context, a Accepted) (Head, error) {
		head, err := Runs(j).Head(ctx, a.ID)
		if record.Unreadable(err) { // One bad run must not hide the others.
			head, err = Head{Summary: unreadable(a.ID, err), Caller: actor.Actor{Tenant: a.Tenant}}, nil
			head.CreatedAt = a.At
		}
		return head, err
	})
	return heads, next, err
}

func (j Index) acceptedFrom(ctx context.Context, f Filter, caller actor.Actor) (runs []Accepted, next string, err error) {
	items, err := j.table.Range(ctx, store.Query{Partition: callerPartition(caller), After: f.after(), Reverse: true, Limit: f.Limit + 1})
	items = slices.DeleteFunc(items, f.excludes)
	if len(items) > f.Limit {
		items, next = items[:f.Limit], items[f.Limit-1].Sort
	}
	for _, item := range items {
		at, id := parsePosition(item.Sort)
		runs = append(runs, Accepted{ID: id, Tenant: caller.Tenant, At: at})
	}
	return runs, next, err
}

func (h Head) activity() views.Activity {
	a := views.Activity{Summary: h.Summary, Tenant: h.Caller.Tenant, Caller: h.Caller.ID, Tags: h.Tags}
	a.ConversationID = ""
	if h.Result != nil {
		a.Usage = &h.Result.Usage
	}
	return a
}

// syncHeld keeps a run in the index of held runs for as long as it is one.
func syncHeld(tx *transaction, from, to Head) {
	switch key := held.key(to, to.CreatedAt, to.ID); {
	case from.Tags.Held == "" && to.Tags.Held != "":
		put(tx, key, store.Any, Accepted{ID: to.ID, Tenant: to.Caller.Tenant, At: to.CreatedAt})
	case from.Tags.Held != "" && to.Tags.Held == "":
		tx.delete(key)
	}
}

// CursorAfter resumes a list after the run or the effect that has a time and an ID.
func CursorAfter(at time.Time, id string) string { return position(at, id) }
