package sandbox

import (
	"cmp"
	"net/http"
	"strings"

	"interlock/shared/tool/standin"
)

const (
	firstName = "example/support"
	pathByID  = "/repositories/1"
)

// route serves a path under the repository, by its ID and by its name. Its first name redirects once it has another.
func (g *gitHub) route(method, path string, handle http.HandlerFunc) {
	g.Routes.HandleFunc(method+" "+pathByID+path, handle)
	g.Routes.HandleFunc(method+" /repos/{owner}/{name}"+path, func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("owner") + "/" + r.PathValue("name")
		switch {
		case strings.EqualFold(name, g.name):
			handle(w, r)
		case name == firstName:
			status := http.StatusTemporaryRedirect
			if method == http.MethodGet {
				status = http.StatusMovedPermanently
			}
			w.Header().Set("Location", "http://"+r.Host+pathByID+strings.TrimPrefix(r.URL.RequestURI(), "/repos/"+name))
			standin.Reply(w, status, map[string]string{"message": "Moved Permanently"})
		default:
			notFound(w)
		}
	})
}

func (g *gitHub) describe(w http.ResponseWriter, _ *http.Request) {
	standin.Reply(w, http.StatusOK, map[string]string{"full_name": g.name})
}

// move renames or transfers the repository, until the process ends.
func (g *gitHub) move(w http.ResponseWriter, r *http.Request) {
	to, ok := standin.Read[struct {
		Name     string `json:"name"`
		NewOwner string `json:"new_owner"`
	}](w, r)
	if !ok {
		return
	}
	owner, name, _ := strings.Cut(g.name, "/")
	g.name = cmp.Or(to.NewOwner, owner) + "/" + cmp.Or(to.Name, name)
	g.describe(w, r)
}

func notFound(w http.ResponseWriter) {
	standin.Reply(w, http.StatusNotFound, map[string]string{"message": "Not Found"})
}
