package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
)

type undoForm struct {
	Effect effect
	// Key makes one compensation of a form, however often it is sent.
	Key, Reason string
}

func (c console) undoForm(ctx context.Context, form url.Values) (page, error) {
	detail, err := c.API.Effect(ctx, form.Get("id"))
	if !(effect{detail}).Undoable() {
		return goTo("effect", detail.ID), err
	}
	return page{Template: "undo", Title: "Undo an effect", Data: undoForm{effect{detail}, cmp.Or(form.Get("key"), rand.Text()), form.Get("reason")}}, err
}

func (c console) undo(ctx context.Context, form url.Values) (page, error) {
	if strings.TrimSpace(form.Get("reason")) == "" {
		again, err := c.undoForm(ctx, form)
		return again.refused(errors.New("nothing was undone; say why it should be")), err
	}
	ordered, err := c.API.Compensate(ctx, form.Get("id"), form.Get("key"), form.Get("reason"))
	return goTo("run", ordered.ID), err
}
