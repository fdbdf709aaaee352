// Package console is the web console: pages rendered on the server, from the API alone, with no script.
// Every page is one level deep and every link is relative, so it can be served under any path.
package console

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"interlock/internal/client"
	"interlock/internal/terminal"
)

//go:embed pages
var pages embed.FS

// maxFormBytes holds the largest edit.
const maxFormBytes = 1 << 20

// Config is every effect that the console has.
type Config struct {
	// API is called as one caller, who sees and may do what their roles allow.
	API client.Client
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
	mux.Handle("POST /approvals", c.act("approvals", c.decide))
	mux.Handle("GET /effects", c.show(c.effects))
	mux.Handle("POST /effects", c.act("effects", c.settle))
	mux.HandleFunc("GET /style.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, pages, "pages/style.css") })
	sameOrigin := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		sameOrigin.ServeHTTP(w, r)
	})
}

func (c console) show(load func(context.Context, url.Values) (page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if p, err := load(r.Context(), r.URL.Query()); err != nil {
			c.fail(w, err)
		} else {
			c.render(w, http.StatusOK, p)
		}
	}
}

// act carries out a form, and sends the browser to a page that is safe to reload.
func (c console) act(then string, do func(context.Context, url.Values) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		err := r.ParseForm()
		if err == nil {
			err = do(r.Context(), r.PostForm)
		}
		if err != nil {
			c.fail(w, err)
			return
		}
		w.Header().Set("Location", then+"?sent=1")
		w.WriteHeader(http.StatusSeeOther)
	}
}

func (c console) fail(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if refused, ok := errors.AsType[*client.StatusError](err); ok {
		status = refused.Status
	} else if _, unreached := errors.AsType[*url.Error](err); unreached {
		status = http.StatusBadGateway
	}
	c.render(w, status, page{Template: "error", Title: "That did not work", Data: err.Error()})
}

func (c console) render(w http.ResponseWriter, status int, p page) {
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
	w.WriteHeader(status)
	// HTML escaping leaves in the characters that reorder text, by which one amount can be made to read as another.
	_, _ = io.WriteString(w, terminal.Escape(strings.ReplaceAll(html.String(), "\r\n", "\n")))
}
