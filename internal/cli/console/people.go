package console

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"interlock/shared/actor"
)

const personCookie = "interlock_person"

// as returns the console of the person whom a browser has chosen to be.
func (c console) as(r *http.Request) console {
	if cookie, err := r.Cookie(personCookie); err == nil {
		if i := slices.IndexFunc(c.People, func(p actor.Actor) bool { return url.QueryEscape(p.ID) == cookie.Value }); i >= 0 {
			c.API.Actor = c.People[i]
		}
	}
	return c
}

func (c console) people(context.Context, url.Values) (page, error) {
	return page{Template: "people", Title: "Act as", Data: c.People}, nil
}

func (console) become(_ context.Context, form url.Values) (page, error) {
	return page{Goto: "./", Cookie: &http.Cookie{Name: personCookie, Value: url.QueryEscape(form.Get("person")), HttpOnly: true, SameSite: http.SameSiteLaxMode}}, nil
}
