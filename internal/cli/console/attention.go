package console

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"interlock/internal/cli/review"
	"interlock/internal/domain/books"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client/api"
)

// need is one kind of thing that waits for a person.
type need struct {
	Title, Link, Count, Note string
	// Urgent is set if there are any, or if that is not known.
	Urgent bool
}

// counted gives a need the number on a first page. One that cannot be read says so, and hides no other.
func (n need) counted(count int, more api.More, err error) need {
	n.Count, n.Urgent = strconv.Itoa(count), n.Urgent || count > 0 || err != nil
	if more.Next != "" {
		n.Count += "+"
	}
	if err != nil {
		n.Count = "?"
		_, n.Note = explain(err)
	}
	return n
}

// needs is what the overview starts with. recent are the runs that it charts.
func (c console) needs(ctx context.Context, recent []views.Activity) []need {
	routes, first := c.API.Routes(), api.Filter{Page: api.Page{Limit: rowsPerPage}}
	inbox, inboxErr := routes.ListApprovals(ctx, first.Page)
	handOffs, handOffsErr := routes.ListHandOffs(ctx, first.Page)
	uncertain, uncertainErr := routes.ListEffects(ctx, api.EffectQuery{Status: "uncertain", Filter: first})
	holds, heldErr := routes.ListActivity(ctx, api.ActivityQuery{Held: true, Filter: first})

	asking := need{Title: "Approvals", Link: "approvals", Note: "waiting for your roles"}
	parked := slices.DeleteFunc(slices.Clone(recent), func(r views.Activity) bool { return r.Status != run.Waiting || r.Held != "" || r.ParentID != "" })
	if len(inbox.Approvals) == 0 && len(parked) > 0 {
		asking.Link, asking.Note, asking.Urgent = "runs?status=waiting", fmt.Sprintf("waiting for you, and %d for other people", len(parked)), true
	}
	return []need{
		asking.counted(len(inbox.Approvals), inbox.More, inboxErr),
		need{Title: "Uncertain effects", Link: "effects", Note: "may or may not have happened"}.counted(len(uncertain.Effects), uncertain.More, uncertainErr),
		need{Title: "Held runs", Link: "runs?status=held", Note: "by a pause, a limit or an outage"}.counted(len(holds.Runs), holds.More, heldErr),
		c.differences(ctx),
		need{Title: "Hand-offs", Link: "approvals#handoffs", Note: "passed to a person"}.counted(len(handOffs.HandOffs), handOffs.More, handOffsErr),
	}
}

func (c console) differences(ctx context.Context) need {
	n := need{Title: "Differences in the books", Link: "books"}
	latest, err := c.API.Routes().ListVerifications(ctx, api.None{})
	ended := slices.DeleteFunc(latest.Verifications, func(v books.Verification) bool { return !v.Ended() })
	switch standing := books.Standing(ended); {
	case standing != nil:
		n.Link, n.Urgent, n.Note = "verification?id="+url.QueryEscape(standing.ID), true, "found "+ago(c.Now(), standing.EndedAt)
		if standing.Failed() > 0 {
			n.Note = review.Balance(*standing)
		}
		return n.counted(standing.Differences, api.More{}, nil)
	case len(ended) == 0 && err == nil:
		n.Count, n.Note = "–", "they have never been verified"
		return n
	case err == nil:
		n.Note = "verified " + ago(c.Now(), ended[0].EndedAt)
	}
	return n.counted(0, api.More{}, err)
}
