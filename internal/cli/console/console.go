// Package console is the web console: pages rendered on the server, from the API alone, with no script.
// Every page is one level deep and every link is relative, so it can be served under any path.
package console

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/shared/client"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

//go:embed pages
var pages embed.FS

// maxFormBytes holds the largest edit.
const maxFormBytes = 1 << 20

// Config is every effect that the console has.
type Config struct {
	// API is called as one caller, who sees and may do what their roles allow.
	API client.Client
	// Tools say which arguments are money. A call to any other tool cannot be edited here.
	Tools contract.Catalog
	// Name says which runtime or stack this is.
	Name string
	Now  func() time.Time
}

type console struct {
	Config
	templates *template.Template
}

// page is a template and what fills it.
type page struct {
	Template, Title string
	// Live has the browser load it again every few seconds.
	Live bool
	// Status is 200, unless it is set.
	Status int
	// Goto sends the browser to a page that is safe to reload, in place of this one.
	Goto string
	Data any
}

// New returns the console's handler.
func New(cfg Config) http.Handler {
	c := console{cfg, template.Must(template.New("").Funcs(formats(cfg.Now)).ParseFS(pages, "pages/*.html"))}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", c.show(c.overview))
	mux.Handle("GET /runs", c.show(c.runs))
	mux.Handle("GET /run", c.show(c.timeline))
	mux.Handle("GET /prompt", c.show(c.prompt))
	mux.Handle("GET /approvals", c.show(c.approvals))
	mux.Handle("POST /approvals", c.act(c.decide))
	mux.Handle("GET /edit", c.show(c.editForm))
	mux.Handle("POST /edit", c.act(c.edit))
	mux.Handle("GET /receipt", c.show(c.receipt))
	mux.Handle("GET /effects", c.show(c.effects))
	mux.Handle("POST /effects", c.act(c.settle))
	mux.Handle("GET /effect", c.show(c.effect))
	mux.HandleFunc("GET /attachment", c.attachment)
	mux.HandleFunc("GET /style.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, pages, "pages/style.css") })
	sameOrigin := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self' data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		sameOrigin.ServeHTTP(w, r)
	})
}

// handler makes a page from a query or a form.
type handler func(context.Context, url.Values) (page, error)

func (c console) show(load handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { c.serve(w, r, load, r.URL.Query()) }
}

func (c console) act(do handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if err := r.ParseForm(); err != nil {
			c.render(w, failure(err))
			return
		}
		c.serve(w, r, do, r.PostForm)
	}
}

func (c console) serve(w http.ResponseWriter, r *http.Request, h handler, values url.Values) {
	switch p, err := h(r.Context(), values); {
	case err != nil:
		c.render(w, failure(err))
	case p.Goto != "":
		w.Header().Set("Location", p.Goto)
		w.WriteHeader(http.StatusSeeOther)
	default:
		c.render(w, p)
	}
}

func failure(err error) page {
	status := http.StatusBadRequest
	if refused, ok := errors.AsType[*fault.Error](err); ok {
		status = cmp.Or(refused.HTTPStatus, status)
	} else if _, unreached := errors.AsType[*url.Error](err); unreached {
		status = http.StatusBadGateway
	}
	return page{Template: "error", Title: "That did not work", Status: status, Data: err.Error()}
}

func (c console) render(w http.ResponseWriter, p page) {
	var html strings.Builder
	if err := c.templates.ExecuteTemplate(&html, p.Template, struct {
		page
		Name string
	}{p, c.Name}); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if p.Live {
		w.Header().Set("Refresh", "2")
	}
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = io.WriteString(w, visible(html.String()))
}

// visible spells out what HTML escaping leaves in, such as the characters by which one amount can be made to read as another.
func visible(text string) string { return terminal.Escape(strings.ReplaceAll(text, "\r\n", "\n")) }
