package console

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net/url"
	"strconv"

	"interlock/functions/api/routes"
	"interlock/shared/actor"
	"interlock/shared/desk"
	"interlock/shared/run"
)

// maxEffects bounds the reads behind one page.
const maxEffects = 50

func (c console) approvals(ctx context.Context, query url.Values) (page, error) {
	var inbox struct {
		Caller actor.Actor
		Cases  []desk.Case
		Sent   bool
	}
	var err error
	if inbox.Caller, err = c.API.Caller(ctx); err == nil {
		inbox.Cases, err = c.API.Approvals(ctx)
	}
	inbox.Sent = query.Has("sent")
	return page{Template: "approvals", Title: "Approvals", Data: inbox}, err
}

// decide sends the digest that was on the page, so the answer is to the action that was shown.
func (c console) decide(ctx context.Context, form url.Values) error {
	ballot := desk.Ballot{Choice: run.Choice(form.Get("decision")), Digest: form.Get("digest"), Reason: form.Get("reason")}
	if ballot.Choice == run.Edit {
		if ballot.Arguments = json.RawMessage(form.Get("arguments")); !json.Valid(ballot.Arguments) {
			return errors.New("the arguments are not JSON")
		}
	}
	_, err := c.API.Decide(ctx, form.Get("id"), ballot)
	return err
}

func (c console) effects(ctx context.Context, query url.Values) (page, error) {
	var list struct {
		Effects    []routes.EffectDetail
		More, Sent bool
	}
	oldest, err := first(c.API.Effects(ctx, url.Values{"status": {"uncertain"}, "limit": {strconv.Itoa(maxEffects)}}))
	list.Effects, list.More, list.Sent = make([]routes.EffectDetail, len(oldest.Effects)), oldest.Next != "", query.Has("sent")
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

func (c console) settle(ctx context.Context, form url.Values) (err error) {
	if choice := form.Get("decision"); choice == "reconcile" {
		_, err = c.API.Reconcile(ctx, form.Get("id"))
	} else {
		_, err = c.API.Resolve(ctx, form.Get("id"), routes.Resolution{Choice: run.Choice(choice), Reason: form.Get("reason")})
	}
	return err
}
