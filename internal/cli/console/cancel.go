package console

import (
	"context"
	"net/url"

	"interlock/internal/domain/run"
)

func (c console) cancelForm(ctx context.Context, query url.Values) (page, error) {
	r, err := c.recorded(ctx, query.Get("id"))
	if r.Run.Status == run.Done {
		return goTo("run", r.Run.ID), err
	}
	return page{Template: "cancel", Title: "Cancel a run", Data: r}, err
}

func (c console) cancel(ctx context.Context, form url.Values) (page, error) {
	_, err := c.API.Cancel(ctx, form.Get("id"))
	return goTo("run", form.Get("id")), err
}
