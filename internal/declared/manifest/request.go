package manifest

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/base/redact"
	"interlock/internal/declared/template"
)

// Request is one to an HTTP API, or a call to a tool of an MCP server.
type Request struct {
	// HTTP is a method and a path.
	HTTP    string       `yaml:"http"`
	Query   config.Value `yaml:"query"`
	Headers config.Value `yaml:"headers"`
	JSON    config.Value `yaml:"json"`
	Form    config.Value `yaml:"form"`
	// Lists is how a list is written in a query or a form.
	Lists     Lists        `yaml:"lists"`
	MCP       string       `yaml:"mcp"`
	Arguments config.Value `yaml:"arguments"`
}

// Lists is a way to write a list. The zero value repeats its name.
type Lists string

// The others are a[0]=x&a[1]=y, and a=x,y.
const (
	Brackets Lists = "brackets"
	Commas   Lists = "commas"
)

// Route returns the method and the path of an HTTP request.
func (r Request) Route() (method, path string) {
	method, path, _ = strings.Cut(strings.TrimSpace(r.HTTP), " ")
	return strings.ToUpper(method), strings.TrimSpace(path)
}

// Refs lists the request's references. One in the path is never whole.
func (r Request) Refs() []template.Ref {
	return template.Refs([]any{r.HTTP, r.Query.JSON, r.Headers.JSON, r.JSON.JSON, r.Form.JSON, r.Arguments.JSON})
}

// payload is where a value goes that has no place of its own.
func (r *Request) payload() *config.Value {
	switch method, _ := r.Route(); {
	case r.MCP != "":
		return &r.Arguments
	case r.Form.JSON != nil:
		return &r.Form
	case r.JSON.JSON != nil, method == http.MethodPost, method == http.MethodPut, method == http.MethodPatch:
		return &r.JSON
	default:
		return &r.Query
	}
}

// With returns the request with more fields in its payload, in place of any of the same names.
func (r Request) With(fields map[string]any) Request {
	merged, _ := r.payload().JSON.(map[string]any)
	merged = maps.Collect(maps.All(merged))
	maps.Copy(merged, fields)
	r.payload().JSON = merged
	return r
}

// put sets a field at a path, and reports whether there was room for it.
func put(into *any, path []string, value any) bool {
	if len(path) == 0 {
		free := *into == nil
		*into = value
		return free
	}
	if *into == nil {
		*into = map[string]any{}
	}
	object, isObject := (*into).(map[string]any)
	if !isObject {
		return false
	}
	field := object[path[0]]
	free := put(&field, path[1:], value)
	object[path[0]] = field
	return free
}

// Search is a request whose answer lists things, and says which of them count.
type Search struct {
	Request `yaml:",inline"`
	// Items is the path of the list. If text is there, each of its lines is an item: {"text": …}.
	Items    string    `yaml:"items"`
	Match    Condition `yaml:"match"`
	Contains Condition `yaml:"contains"`
	// None is the error that means that there is nothing: 404, or a pattern for an MCP tool's.
	None config.Verbatim `yaml:"none"`
	// NextPage is the fields that ask for the next page, or a reference to its URL. More is the path of a boolean that says if there is one.
	NextPage config.Value `yaml:"next_page"`
	More     string       `yaml:"more"`
}

// Condition has a value, or a list of alternatives, for each of some paths.
type Condition map[string]config.Value

// Refs lists the condition's references.
func (c Condition) Refs() (refs []template.Ref) {
	for _, path := range slices.Sorted(maps.Keys(c)) {
		refs = append(refs, template.Refs(c[path].JSON)...)
	}
	return refs
}

// Holds reports whether, at every path, what an item has fits one of the alternatives. Values are compared as text.
func (c Condition) Holds(item any, scope template.Scope, fits func(have, want string) bool) (bool, error) {
	for path, wanted := range c {
		filled, err := scope.Fill(wanted.JSON)
		alternatives, isList := filled.([]any)
		if !isList {
			alternatives = []any{filled}
		}
		have := template.String(template.At(item, redact.Steps(path)))
		if err != nil || !slices.ContainsFunc(alternatives, func(want any) bool { return fits(have, template.String(want)) }) {
			return false, err
		}
	}
	return true, nil
}

// Met is Holds for equal values, and is false if there is no condition.
func (c Condition) Met(item any) bool {
	holds, _ := c.Holds(item, nil, Equal) // It has been checked to have no reference.
	return holds && len(c) > 0
}

// Equal is how match compares.
func Equal(have, want string) bool { return have == want }

// HasWord is how contains compares: a key that ends in 1 is not found in one that ends in 10.
func HasWord(have, want string) bool {
	if !strings.Contains(have, want) { // Most items end here, with no pattern compiled.
		return false
	}
	pattern, err := regexp.Compile(`(^|[^\pL\pN]|\\[nt])` + regexp.QuoteMeta(want) + `($|[^\pL\pN])`)
	return err == nil && pattern.MatchString(have)
}
