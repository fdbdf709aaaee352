package manifest

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/declared/template"
)

var (
	headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	route      = regexp.MustCompile(`^\s*[A-Za-z]+ +/[^\s#]*\s*$`)
	callerRef  = regexp.MustCompile(`^\$caller\.(id|tenant|attributes\.[^.]+)$`)
	// placeholder is how OpenAPI writes a value in a path.
	placeholder = regexp.MustCompile(`(^|[^$])\{[^{}]*\}`)
)

// CheckRequest reports the mistakes in another file's request to the tool's server, whose references can start with some names.
func (t *Tool) CheckRequest(doc *config.Document, at []string, search Search, roots ...string) {
	checker{t, doc}.search(at, search, roots...)
}

func (c checker) request(at []string, r Request, roots ...string) {
	in := func(key string) []string { return append(slices.Clone(at), key) }
	isHTTP := r.Query.JSON != nil || r.Headers.JSON != nil || r.JSON.JSON != nil || r.Form.JSON != nil || r.Lists != ""
	switch {
	case (r.HTTP == "") == (r.MCP == ""):
		c.doc.Report(at, "%s needs either http, such as GET /things/$input.id, or mcp with the name of a tool", at[len(at)-1])
	case (r.MCP == "") != (c.Call.MCP == ""):
		c.doc.Report(at, "a tool has one server, so its requests are all http or all mcp")
	case r.MCP != "":
		c.require(!isHTTP, at, "an MCP tool takes only arguments")
	default:
		c.require(route.MatchString(r.HTTP) && !placeholder.MatchString(r.HTTP), in("http"), "http must be a method and a path, such as GET /things/$input.id")
		c.require(r.Arguments.JSON == nil && (r.JSON.JSON == nil || r.Form.JSON == nil), at, "an HTTP request takes json or form, and no arguments")
		c.require(r.Lists == "" || r.Lists == Brackets || r.Lists == Commas, in("lists"), "lists must be %s or %s", Brackets, Commas)
	}
	for key, value := range map[string]any{"query": r.Query.JSON, "headers": r.Headers.JSON, "form": r.Form.JSON, "arguments": r.Arguments.JSON} {
		_, isObject := value.(map[string]any)
		c.require(isObject || value == nil, in(key), "%s must be names with their values", key)
	}
	headers, _ := r.Headers.JSON.(map[string]any)
	for name := range headers {
		c.header(in("headers"), name)
	}
	c.refs(at, r.Refs(), roots...)
}

func (c checker) header(at []string, name string) {
	kept := []string{"Authorization", "Connection", "Content-Length", "Host", "Transfer-Encoding", http.CanonicalHeaderKey(c.Server.Header)}
	c.require(headerName.MatchString(name) && !slices.Contains(kept, http.CanonicalHeaderKey(name)), at, "the header %.80q cannot be set here", name)
}

// search returns the references that choose what is found.
func (c checker) search(at []string, s Search, roots ...string) []template.Ref {
	in := func(key string) []string { return append(slices.Clone(at), key) }
	c.request(at, s.Request, roots...)
	conditions := sure(append(s.Match.Refs(), s.Contains.Refs()...))
	c.refs(at, conditions, roots...)
	c.refs(in("next_page"), template.Refs(s.NextPage.JSON), "answer", "last", "page", "count")
	_, isFields := s.NextPage.JSON.(map[string]any)
	c.require(s.NextPage.JSON == nil || (len(template.Refs(s.NextPage.JSON)) > 0 && (isFields || s.HTTP != "")), in("next_page"),
		"next_page must be fields, such as {cursor: $answer.next_cursor}, or a URL in the answer, such as $answer.next")
	if s.MCP != "" {
		c.pattern(in("none"), string(s.None))
	} else {
		c.require(s.None == "" || s.None == "404", in("none"), "none can only be 404")
	}
	return append(conditions, s.Refs()...)
}

func (c checker) pattern(at []string, pattern string) {
	_, err := regexp.Compile(pattern)
	c.require(err == nil, at, "%.80q is no regular expression", pattern)
}

// sure marks references that must have a value, though they stand alone.
func sure(refs []template.Ref) []template.Ref {
	for i := range refs {
		refs[i].Whole = false
	}
	return refs
}

func (c checker) refs(at []string, refs []template.Ref, roots ...string) {
	for _, ref := range refs {
		if !slices.Contains(roots, ref.Path[0]) {
			known := "none can be used here"
			if len(roots) > 0 {
				known = "here one starts with $" + strings.Join(roots, ", $")
			}
			c.doc.Report(at, "%.80s is no reference: %s. For a dollar sign, write $$.", ref, known)
		} else if problem := c.unfit(ref); problem != "" {
			c.doc.Report(at, "%.80s %s", ref, problem)
		}
	}
}

func (c checker) unfit(ref template.Ref) (problem string) {
	const notThere = "is not declared; if text follows a name, put the name in ${…}"
	switch ref.Path[0] {
	case template.Input:
		if schema, always := schemaAt(c.InputSchema, ref.Path[1:]); schema == nil {
			return notThere
		} else if !always && !ref.Whole {
			return "is optional, and this needs a value; make it required, or give it a default"
		}
	case "facts":
		if schema, _ := schemaAt(c.FactsShape.Schema(true), ref.Path[1:]); schema == nil || len(ref.Path) == 1 {
			return notThere
		}
	case "output":
		if schema, _ := schemaAt(c.OutputShape.Schema(false), ref.Path[1:]); schema == nil {
			return notThere
		}
	case "caller":
		if !callerRef.MatchString(ref.String()) {
			return "is not $caller.id, $caller.tenant or $caller.attributes.NAME"
		}
	case "key":
		if len(ref.Path) > 1 {
			return notThere
		}
	}
	return ""
}
