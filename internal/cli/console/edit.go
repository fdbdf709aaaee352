package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"interlock/internal/domain/edit"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
)

// draft is an edit on its way from the form, through its preview, to the API.
type draft struct {
	Case   views.Case
	Boxes  []box
	Reason string
	// Mistake is one that is in no one box.
	Mistake  string
	Proposal edit.Proposal

	form edit.Form
}

type box struct {
	edit.Field
	Typed, Mistake string
}

// Long reports whether it needs a text area. An input would drop its line breaks.
func (b box) Long() bool { return len(b.Typed) > 80 || strings.Contains(b.Typed, "\n") }

// meant undoes what the page and the browser do to text, so that a box which was left alone changes nothing.
func (b box) meant() string {
	typed := strings.ReplaceAll(b.Typed, "\r\n", "\n")
	if typed == visible(strings.ReplaceAll(b.Initial, "\x00", "\ufffd")) {
		return b.Initial
	}
	return typed
}

func (c console) draftOf(ctx context.Context, id string) (*draft, error) {
	found, err := c.API.Approval(ctx, id)
	if err != nil {
		return nil, err
	}
	form, err := edit.New(c.Tools, found.Approval)
	d := &draft{Case: found, form: form}
	for _, field := range form.Fields {
		d.Boxes = append(d.Boxes, box{Field: field, Typed: field.Initial})
	}
	return d, err
}

func (d *draft) page(status int) page {
	return page{Template: "edit", Title: "Edit", Status: status, Data: d}
}

func (c console) editForm(ctx context.Context, query url.Values) (page, error) {
	d, err := c.draftOf(ctx, query.Get("id"))
	if err != nil {
		return page{}, err
	}
	if d.Case.Status != views.Pending {
		return goTo("receipt", d.Case.ID), nil
	}
	if d.Case.CannotApprove != "" && !d.Case.MayReject {
		return goTo("approvals", d.Case.ID), nil
	}
	return d.page(http.StatusOK), nil
}

// edit sends only arguments whose digest the form has had from a preview.
func (c console) edit(ctx context.Context, form url.Values) (page, error) {
	d, err := c.draftOf(ctx, form.Get("id"))
	if err != nil {
		return page{}, err
	}
	if len(form["typed"]) != len(d.Boxes) {
		return page{}, errors.New("the form is not that of this tool; open it again")
	}
	d.Reason = form.Get("reason")
	sound := d.read(form["typed"])
	switch {
	case d.Case.Status == views.Pending && form.Get("digest") != d.Case.Digest:
		d.Mistake = "the requester has sent a later message since you opened this; read it, and preview again"
		return d.page(http.StatusConflict), nil
	case form.Has("back"):
		return d.page(http.StatusOK), nil
	case !sound:
		return d.page(http.StatusUnprocessableEntity), nil
	case form.Get("previewed") != d.Proposal.Digest():
		return page{Template: "preview", Title: "Preview", Data: d}, nil
	default:
		return c.cast(ctx, d.Case.ID, views.Ballot{Choice: run.Edit, Digest: form.Get("digest"), Reason: d.Reason, Arguments: d.Proposal.Arguments})
	}
}

func (d *draft) read(typed []string) (sound bool) {
	meant := make([]string, len(typed))
	for i := range d.Boxes {
		d.Boxes[i].Typed = typed[i]
		meant[i] = d.Boxes[i].meant()
	}
	proposal, mistakes := d.form.Read(meant)
	for i := range d.Boxes {
		d.Boxes[i].Mistake = mistakes[i]
	}
	d.Proposal, d.Mistake = proposal, mistakes[edit.Whole]
	return len(mistakes) == 0
}
