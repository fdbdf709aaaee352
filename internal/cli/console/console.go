// Package console is the web console: pages rendered on the server, from the API alone. Its one script only keeps a live page up to date.
// Every page is one level deep and every link is relative, so it can be served under any path.
package console

import (
	"context"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"time"

	"interlock/shared/actor"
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
	// People are those whom its user can choose to be instead. Only a local runtime takes their word.
	People []actor.Actor
	// Tools say which arguments are money. A call to any other tool cannot be edited here.
	Tools contract.Catalog
	// Name says which runtime or stack this is.
	Name string
	Now  func() time.Time
}

// console is copied for each request, which adds its caller.
type console struct {
	Config
	// templates are by whether they are for an operator, so that nobody is given a link which they cannot follow.
	templates map[bool]*template.Template
	caller    actor.Actor
}

func (c console) isOperator() bool { return slices.Contains(c.caller.Roles, actor.OperatorRole) }

// handler makes a page from a query or a form.
type handler func(console, context.Context, url.Values) (page, error)

func handlers() map[string]handler {
	return map[string]handler{
		"GET /{$}": console.overview, "GET /runs": console.runs, "GET /run": console.timeline, "GET /prompt": console.prompt,
		"GET /conversation": console.conversation, "GET /cancel": console.cancelForm, "POST /cancel": console.cancel,
		"GET /approvals": console.approvals, "POST /approvals": console.decide, "GET /receipt": console.receipt,
		"GET /edit": console.editForm, "POST /edit": console.edit, "GET /handoff": console.handOff, "POST /handoff": console.handBack,
		"GET /effects": console.effects, "POST /effects": console.settle, "GET /effect": console.effect, "GET /undo": console.undoForm, "POST /undo": console.undo,
		"GET /books": console.books, "POST /books": console.verify, "GET /verification": console.verification,
		"GET /pauses": console.pauses, "POST /pauses": console.pause, "POST /resume": console.resume, "GET /paused": console.paused,
		"GET /people": console.people, "POST /people": console.become,
		"/": func(console, context.Context, url.Values) (page, error) {
			return page{}, &fault.Error{Message: "there is no such page", HTTPStatus: http.StatusNotFound}
		},
	}
}

// New returns the console's handler.
func New(cfg Config) http.Handler {
	c, mux := console{Config: cfg, templates: map[bool]*template.Template{}}, http.NewServeMux()
	for _, operator := range []bool{false, true} {
		c.templates[operator] = template.Must(template.New("").Funcs(formats(cfg.Now, operator)).ParseFS(pages, "pages/*.html"))
	}
	for pattern, h := range handlers() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { c.as(r).serve(w, r, h) })
	}
	mux.HandleFunc("GET /attachment", func(w http.ResponseWriter, r *http.Request) { c.as(r).attachment(w, r) })
	for _, file := range []string{"style.css", "live.js"} {
		mux.HandleFunc("GET /"+file, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, pages, "pages/"+file) })
	}
	sameOrigin := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy",
			"default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self' data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		sameOrigin.ServeHTTP(w, r)
	})
}

func (c console) serve(w http.ResponseWriter, r *http.Request, h handler) {
	var p page
	values, err := valuesOf(w, r)
	if err == nil {
		c.caller, err = c.API.Caller(r.Context())
	}
	if err == nil {
		p, err = h(c, r.Context(), values)
	}
	switch {
	case err != nil:
		c.render(w, r, failure(err, r))
	case p.Goto != "":
		if p.Cookie != nil {
			http.SetCookie(w, p.Cookie)
		}
		w.Header().Set("Location", p.Goto)
		w.WriteHeader(http.StatusSeeOther)
	default:
		c.render(w, r, p)
	}
}

func valuesOf(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	if r.Method != http.MethodPost {
		return r.URL.Query(), nil
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	err := r.ParseForm()
	return r.PostForm, err
}
