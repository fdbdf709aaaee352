package console

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/pause"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// page is a template and what fills it.
type page struct {
	Template, Title string
	// Live has the browser bring it up to date every few seconds.
	Live bool
	// Status is 200, unless it is set.
	Status int
	// Mistake says why a form did nothing. The page has the form again, as it was filled in.
	Mistake string
	// Goto sends the browser to a page that is safe to reload, in place of this one, with a cookie if there is one.
	Goto   string
	Cookie *http.Cookie
	Data   any
}

// goTo leads to the page about something that has an ID.
func goTo(name, id string) page { return page{Goto: name + "?id=" + url.QueryEscape(id)} }

// refused is the page again, with why its form did nothing.
func (p page) refused(err error) page {
	p.Status, p.Mistake = explain(err)
	return p
}

// framed is a page with what is around every page.
type framed struct {
	page
	Name      string
	Caller    actor.Actor
	CanSwitch bool
	Paused    []pause.Target
	// PausesUnknown is set if they could not be read, which must not look as if there were none.
	PausesUnknown bool
}

func (c console) render(w http.ResponseWriter, r *http.Request, p page) {
	paused, err := c.pausedTargets(r.Context())
	var html strings.Builder
	if err := c.templates[c.isOperator()].ExecuteTemplate(&html, p.Template, framed{p, c.Name, c.caller, len(c.People) > 0, paused, err != nil}); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = io.WriteString(w, visible(html.String()))
}

func (c console) pausedTargets(ctx context.Context) (targets []pause.Target, _ error) {
	if !c.isOperator() {
		own, err := c.API.Routes().ListOwnPauses(ctx, api.None{})
		return own.Paused, err
	}
	all, err := c.API.Routes().ListPauses(ctx, api.None{})
	for _, p := range all.Pauses {
		targets = append(targets, p.Target)
	}
	return targets, err
}

// visible spells out what HTML escaping leaves in, such as the characters by which one amount can be made to read as another.
func visible(text string) string { return terminal.Escape(strings.ReplaceAll(text, "\r\n", "\n")) }

// resend is a form that the API did not take, to be sent again as it was.
type resend struct {
	Action string
	Form   url.Values
}

func failure(err error, r *http.Request) page {
	p := page{Template: "error", Title: "That did not work"}.refused(err)
	_, unreached := errors.AsType[*url.Error](err)
	if len(r.PostForm) > 0 && (unreached || fault.From(err).HTTPStatus != 0) {
		p.Data = resend{Action: "./" + path.Base(r.URL.Path), Form: r.PostForm}
	}
	return p
}

// explain gives an error's status, and says it in a sentence with no code.
func explain(err error) (status int, words string) {
	refusal, coded := errors.AsType[*fault.Error](err)
	switch _, unreached := errors.AsType[*url.Error](err); {
	case unreached:
		return http.StatusBadGateway, "Interlock did not answer. Check that it is running and that you are signed in, and try again."
	case !coded:
		return http.StatusBadRequest, sentence(err.Error())
	case refusal.Code == fault.CodeNotAnOperator:
		return refusal.HTTPStatus, "Only an operator can see or do this. You can use Approvals."
	case refusal.Code == "unavailable":
		return refusal.HTTPStatus, "Interlock could not reach its storage just now. Try again."
	default:
		return cmp.Or(refusal.HTTPStatus, http.StatusBadRequest), sentence(refusal.Message)
	}
}

func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}
