package console

import (
	"context"
	"net/url"

	"interlock/internal/domain/run"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

// maxEffects bounds the reads behind one page.
const maxEffects = 50

func (c console) effects(ctx context.Context, _ url.Values) (page, error) {
	var list struct {
		Effects []api.EffectDetail
		More    bool
	}
	oldest, err := c.API.Routes().ListEffects(ctx, api.EffectQuery{Status: "uncertain", Filter: api.Filter{Page: api.Page{Limit: maxEffects}}})
	list.Effects, list.More = make([]api.EffectDetail, len(oldest.Effects)), oldest.Next != ""
	for i, listed := range oldest.Effects {
		// One whose run cannot be read is still shown, with what the list has of it.
		if detail, err := c.API.Effect(ctx, listed.ID); err == nil {
			list.Effects[i] = detail
		} else {
			list.Effects[i] = api.EffectDetail{Effect: listed, LookUp: err.Error()}
		}
	}
	return page{Template: "effects", Title: "Uncertain effects", Data: list}, err
}

func (c console) settle(ctx context.Context, form url.Values) (_ page, err error) {
	id := form.Get("id")
	if choice := form.Get("decision"); choice == "reconcile" {
		_, err = c.API.Routes().ReconcileEffect(ctx, api.ByID{ID: id})
	} else {
		resolution := api.Resolution{Choice: run.Choice(choice), Reason: form.Get("reason")}
		_, err = c.API.Routes().ResolveEffect(ctx, api.About[api.Resolution]{ID: id, Body: resolution})
	}
	return page{Goto: "effect?id=" + url.QueryEscape(id)}, err
}

// effect is the receipt for settling one.
func (c console) effect(ctx context.Context, query url.Values) (page, error) {
	detail, err := c.API.Effect(ctx, query.Get("id"))
	return page{Template: "effect", Title: "Receipt", Live: detail.Status == contract.Uncertain, Data: detail}, err
}
