package workbench

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"interlock/internal/declared/manifest"
	"interlock/internal/declared/template"
)

// breakable names a request to the downstream that is a boundary, and is empty for any other. Those are a write's
// writes and a read's reads. A declaration says which they are, and otherwise the method does.
func (s Subject) breakable(r *http.Request, body []byte) string {
	declared := s.scenario.Declared
	switch {
	case declared == nil && s.Tool.Writes() && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		return ""
	case declared == nil:
		return r.Method + " " + r.URL.Path
	}
	requests := declared.Requests()
	if s.Tool.Writes() {
		requests = []manifest.Request{declared.Call.Request}
	}
	if declared.Undo != nil {
		requests = append(requests, declared.Undo.Request)
	}
	for _, request := range requests {
		if name := nameIfSent(request, r, body); name != "" {
			return name
		}
	}
	return ""
}

func nameIfSent(request manifest.Request, r *http.Request, body []byte) string {
	if request.MCP != "" {
		var message struct {
			Method string
			Params struct{ Name string }
		}
		if json.Unmarshal(body, &message) != nil || message.Method != "tools/call" || message.Params.Name != request.MCP {
			return ""
		}
		return "tools/call " + request.MCP
	}
	method, route := request.Route()
	path, _, _ := strings.Cut(route, "?")
	if r.Method != method || !regexp.MustCompile(template.Pattern(path, "[^/]*")+"$").MatchString(r.URL.EscapedPath()) {
		return ""
	}
	return method + " " + path
}
