// Package sandbox stands in for the part of GitHub's API that the ticket tools use. It is not GitHub.
package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"interlock/shared/tool/standin"
)

type user struct {
	Login string `json:"login"`
}

type issue struct {
	Number      int       `json:"number"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	State       string    `json:"state"`
	StateReason string    `json:"state_reason,omitempty"`
	URL         string    `json:"html_url"`
	User        user      `json:"user"`
	PullRequest *struct{} `json:"pull_request,omitempty"`
}

type gitHub struct {
	*standin.Server
	name   string
	issues []issue
}

// Open returns a sandbox with one repository, example/support. Each token is the user of that name.
func Open(dir string) (_ *standin.Server, err error) {
	g := &gitHub{name: firstName, issues: []issue{
		{Number: 1, Title: "Checkout times out", State: "open"},
		{Number: 2, Title: "Checkout is slow", State: "open"},
		{Number: 3, Title: "Cannot check out", State: "open"},
		{Number: 4, Title: "Typo on the basket page", State: "closed"},
		{Number: 5, Title: "Speed up checkout", State: "open", PullRequest: &struct{}{}},
	}}
	g.Server, err = standin.Open(dir, "tickets", &g.issues)
	if err != nil {
		return nil, err
	}
	g.Routes.HandleFunc("GET /user", func(w http.ResponseWriter, r *http.Request) { standin.Reply(w, http.StatusOK, caller(r)) })
	g.route("GET", "", g.describe)
	g.route("PATCH", "", g.move)
	g.route("POST", "/transfer", g.move)
	g.route("GET", "/issues", g.list)
	g.route("POST", "/issues", g.create)
	g.route("GET", "/issues/{number}", g.getOrUpdate)
	g.route("PATCH", "/issues/{number}", g.getOrUpdate)
	return g.Server, nil
}

func caller(r *http.Request) user {
	return user{strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
}

func (g *gitHub) list(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	matching := slices.DeleteFunc(slices.Clone(g.issues), func(i issue) bool {
		return (query.Has("creator") && i.User.Login != query.Get("creator")) || (query.Get("state") != "all" && i.State != "open")
	})
	slices.Reverse(matching)
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = cmp.Or(max(size, 0), 30), max(page, 1)
	matching = matching[min(len(matching), (page-1)*size):]
	if len(matching) > size {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
		matching = matching[:size]
	}
	standin.Reply(w, http.StatusOK, matching)
}

func (g *gitHub) create(w http.ResponseWriter, r *http.Request) {
	i, ok := standin.Read[issue](w, r)
	if !ok {
		return
	}
	i.Number, i.State, i.User = len(g.issues)+1, "open", caller(r)
	i.URL = fmt.Sprintf("https://sandbox.invalid/%s/issues/%d", g.name, i.Number)
	g.issues = append(g.issues, i)
	g.Count("opened an issue")
	standin.Reply(w, http.StatusCreated, i)
}

func (g *gitHub) getOrUpdate(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	if number < 1 || number > len(g.issues) {
		notFound(w)
		return
	}
	i := &g.issues[number-1]
	if r.Method == http.MethodPatch {
		update, ok := standin.Read[issue](w, r)
		if !ok {
			return
		}
		i.Title = cmp.Or(update.Title, i.Title)
		if update.State != "" && update.State != i.State {
			i.State, i.StateReason = update.State, update.StateReason
			g.Count("#%d is %s", number, i.State)
		}
	}
	standin.Reply(w, http.StatusOK, i)
}
