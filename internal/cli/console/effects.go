package console

import (
	"context"
	"iter"
	"net/url"
	"strconv"

	"interlock/functions/api/routes"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// maxEffects bounds the reads behind one page.
const maxEffects = 50

func (c console) effects(ctx context.Context, _ url.Values) (page, error) {
	var list struct {
		Effects []routes.EffectDetail
		More    bool
	}
	oldest, err := first(c.API.Effects(ctx, url.Values{"status": {"uncertain"}, "limit": {strconv.Itoa(maxEffects)}}))
	list.Effects, list.More = make([]routes.EffectDetail, len(oldest.Effects)), oldest.Next != ""
	for i, listed := range oldest.Effects {
		// One whose run cannot be read is still shown, with what the list has of it.
		if detail, err := c.API.Effect(ctx, listed.ID); err == nil {
			list.Effects[i] = detail
		} else {
			list.Effects[i] = routes.EffectDetail{Effect: listed, LookUp: err.Error()}
		}
	}
	return page{Template: "effects", Title: "Uncertain effects", Data: list}, err
}

func first[Page any](pages iter.Seq2[Page, error]) (none Page, _ error) {
	for page, err := range pages {
		return page, err
	}
	return none, nil
}

func (c console) settle(ctx context.Context, form url.Values) (_ page, err error) {
	id := form.Get("id")
	if choice := form.Get("decision"); choice == "reconcile" {
		_, err = c.API.Reconcile(ctx, id)
	} else {
		_, err = c.API.Resolve(ctx, id, routes.Resolution{Choice: run.Choice(choice), Reason: form.Get("reason")})
	}
	return page{Goto: "effect?id=" + url.QueryEscape(id)}, err
}

// effect is the receipt for settling one.
func (c console) effect(ctx context.Context, query url.Values) (page, error) {
	detail, err := c.API.Effect(ctx, query.Get("id"))
	return page{Template: "effect", Title: "Receipt", Live: detail.Status == contract.Uncertain, Data: detail}, err
}
