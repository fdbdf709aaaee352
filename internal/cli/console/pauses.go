package console

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"interlock/internal/domain/pause"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

type pauseList struct {
	Pauses  []pause.Pause
	Catalog api.Catalog
	// Form is what was chosen, or what a link suggests.
	Form url.Values
}

func (c console) pauses(ctx context.Context, form url.Values) (page, error) {
	now, err := c.API.Routes().ListPauses(ctx, api.None{})
	catalog, catalogErr := c.API.Routes().GetCatalog(ctx, api.None{})
	return page{Template: "pauses", Title: "Pauses", Data: pauseList{now.Pauses, catalog, form}}, cmp.Or(err, catalogErr)
}

func targetIn(form url.Values) pause.Target {
	return pause.Target{Scope: pause.Scope(form.Get("scope")), Name: form.Get("name")}
}

func toPaused(target pause.Target) page {
	return page{Goto: "paused?" + url.Values{"scope": {string(target.Scope)}, "name": {target.Name}}.Encode()}
}

func (c console) pause(ctx context.Context, form url.Values) (page, error) {
	target := targetIn(form)
	target.Name = strings.TrimSpace(target.Name)
	err := errors.New("nothing was paused, because no " + string(target.Scope) + " was named")
	if target.Name != "" {
		_, err = c.API.Routes().Pause(ctx, api.With[api.PauseRequest]{Body: api.PauseRequest{Target: target, Reason: form.Get("reason")}})
	}
	if err == nil {
		return toPaused(target), nil
	}
	again, readErr := c.pauses(ctx, form)
	return again.refused(err), readErr
}

func (c console) resume(ctx context.Context, form url.Values) (page, error) {
	_, err := c.API.Routes().Resume(ctx, api.With[pause.Target]{Body: targetIn(form)})
	if fault.Is(err, "not_paused") { // Someone else was quicker.
		err = nil
	}
	return toPaused(targetIn(form)), err
}

// paused is the receipt for both. It has no button, so that a second click resumes nothing else.
func (c console) paused(ctx context.Context, query url.Values) (page, error) {
	targets, err := c.pausedTargets(ctx)
	return page{Template: "paused", Title: "Pauses", Data: struct {
		pause.Target
		Paused bool
	}{targetIn(query), slices.Contains(targets, targetIn(query))}}, err
}
