package console

import (
	"cmp"
	"context"
	"net/url"

	"interlock/shared/client/api"
)

func (c console) conversation(ctx context.Context, query url.Values) (page, error) {
	id := query.Get("run")
	r, runErr := c.recorded(ctx, id)
	found, err := c.API.Routes().GetRunConversation(ctx, api.ConversationQuery{ID: id, Page: api.Page{Cursor: query.Get("cursor")}})
	return page{Template: "conversation", Title: "Conversation", Data: struct {
		api.Conversation
		From recorded
	}{found, r}}, cmp.Or(runErr, err)
}

func (c console) handOff(ctx context.Context, query url.Values) (page, error) {
	found, err := c.API.Routes().GetHandOff(ctx, api.ByID{ID: query.Get("id")})
	return page{Template: "handoff", Title: "Hand-off", Data: found}, err
}

func (c console) handBack(ctx context.Context, form url.Values) (page, error) {
	returned, err := c.API.Routes().HandBack(ctx, api.ByID{ID: form.Get("id")})
	return page{Template: "handed-back", Title: "Hand-off", Data: returned}, err
}
