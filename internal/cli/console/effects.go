package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

type effect struct{ api.EffectDetail }

// Undone reports whether a compensation has gone through.
func (e effect) Undone() bool {
	return slices.ContainsFunc(e.Compensations, func(v run.View) bool { return v.Reason == run.FinalAnswer })
}

// Undoing reports whether one has yet to end.
func (e effect) Undoing() bool {
	return slices.ContainsFunc(e.Compensations, func(v run.View) bool { return v.Status != run.Done })
}

// Undoable reports whether one can be ordered.
func (e effect) Undoable() bool {
	return e.Status == contract.Succeeded && e.Undo.By == contract.Compensated && !e.Undone() && !e.Undoing()
}

type effectList struct {
	// Uncertain are the oldest of those, and MoreUncertain is set if there are others.
	Uncertain     []effect
	MoreUncertain bool
	Entries       []views.Entry
	Query, Older  url.Values
	Catalog       api.Catalog
}

func (c console) effects(ctx context.Context, query url.Values) (page, error) {
	list := &effectList{Query: query}
	var catalogErr error
	list.Catalog, catalogErr = c.API.Routes().GetCatalog(ctx, api.None{})
	if err := cmp.Or(catalogErr, c.addUncertain(ctx, list)); err != nil {
		return page{}, err
	}
	shown := page{Template: "effects", Title: "Effects", Data: list}
	filter, err := c.periodIn(query)
	if err == nil {
		wanted := api.EntryQuery{Newest: true, EffectQuery: api.EffectQuery{Tool: field(query, "tool"), Filter: filter}}
		list.Older, err = search(ctx, c.API.Routes().ListEntries, wanted, query, list.take)
	}
	if err != nil {
		shown = shown.refused(err)
	}
	return shown, nil
}

func (l *effectList) take(found api.EntryPage) int {
	l.Entries = append(l.Entries, found.Entries...)
	return len(l.Entries)
}

func (c console) addUncertain(ctx context.Context, list *effectList) error {
	oldest, err := c.API.Routes().ListEffects(ctx, api.EffectQuery{Status: "uncertain", Filter: api.Filter{Page: api.Page{Limit: rowsPerPage}}})
	list.MoreUncertain = oldest.Next != ""
	for _, listed := range oldest.Effects {
		detail, err := c.API.Effect(ctx, listed.ID)
		if err != nil { // One whose run cannot be read is still shown, with what the list has of it.
			detail = api.EffectDetail{Effect: listed}
			_, detail.LookUp = explain(err)
		}
		list.Uncertain = append(list.Uncertain, effect{detail})
	}
	return err
}

func (c console) settle(ctx context.Context, form url.Values) (_ page, err error) {
	id := form.Get("id")
	if choice := form.Get("decision"); choice == "reconcile" {
		_, err = c.API.Routes().ReconcileEffect(ctx, api.ByID{ID: id})
	} else {
		resolution := api.Resolution{Choice: run.Choice(choice), Reason: form.Get("reason")}
		_, err = c.API.Routes().ResolveEffect(ctx, api.About[api.Resolution]{ID: id, Body: resolution})
	}
	return goTo("effect", id), err
}

// effect is also the receipt for settling one, and so has no button.
func (c console) effect(ctx context.Context, query url.Values) (page, error) {
	detail, err := c.API.Effect(ctx, query.Get("id"))
	e := effect{detail}
	return page{Template: "effect", Title: "Effect", Live: e.Status == contract.Uncertain || e.Undoing(), Data: e}, err
}
