// Package importer drafts a tool.yaml from an OpenAPI operation, or from a tool of an MCP server. It fetches nothing.
package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"interlock/internal/base/reason"
	"interlock/internal/base/strict"
	"interlock/internal/declared/manifest"
	"interlock/internal/declared/template"
)

// Draft is a declaration, less what only a person can say.
type Draft struct {
	Purpose string
	// URL is the server's, if the source gives one.
	URL    string
	Server Server
	// MayWrite is false if the source says that the operation only reads, which is a hint and no more.
	MayWrite bool
	// Notes say what was left out.
	Notes []string

	input  map[string]*bounded
	call   call
	output any
	// keyPlace is where the source takes an idempotency key.
	keyPlace string
}

// Server is the part of manifest.Server that a source can give.
type Server struct {
	Auth    manifest.Auth `yaml:"auth,omitempty"`
	Header  string        `yaml:"header,omitempty"`
	Scopes  []string      `yaml:"scopes,omitempty"`
	Service string        `yaml:"service,omitempty"`
	Command []string      `yaml:"command,omitempty"`
}

type call struct {
	HTTP      string         `yaml:"http,omitempty"`
	MCP       string         `yaml:"mcp,omitempty"`
	Query     fields         `yaml:"query,omitempty"`
	Headers   fields         `yaml:"headers,omitempty"`
	JSON      any            `yaml:"json,omitempty"`
	Form      *fields        `yaml:"form,omitempty"`
	Arguments fields         `yaml:"arguments,omitempty"`
	Lists     manifest.Lists `yaml:"lists,omitempty"`
}

type fields map[string]string

var (
	notInName = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)
	aboutKey  = regexp.MustCompile(`(?i)idempoten`)
)

// take makes an argument of a field, and returns the reference to it. The harness supplies a tenant and a key, so a model is not asked for those.
func (d *Draft) take(place, name string, schema *bounded, required bool) (reference string) {
	switch {
	case aboutKey.MatchString(name) && schema.Type == "string":
		d.keyPlace = fmt.Sprintf("%s: %s", place, name)
		return ""
	case name == "tenant" || name == "tenant_id":
		return "$caller.tenant"
	}
	base := cmp.Or(strings.Trim(notInName.ReplaceAllString(name, "_"), "_"), "value")
	base = base[:min(len(base), 60)]
	argument := base
	for n := 2; d.input[argument] != nil || slices.Contains([]string{"actor", "approval", "preview_id", "tenant", "tenant_id"}, argument); n++ {
		argument = base + "_" + strconv.Itoa(n)
	}
	schema.Optional, d.input[argument] = !required, schema
	return template.To(template.Input, argument)
}

// takeFields takes an object's fields, and returns those that the call must name, since they are not sent under their arguments' names.
func (d *Draft) takeFields(b *binder, s schema) (named fields, _ error) {
	named = fields{}
	err := b.eachField("", s, func(name string, field *bounded, required bool) error {
		if reference := d.take("field", name, field, required); reference != "" && reference != template.To(template.Input, name) {
			named[name] = reference
		}
		return nil
	})
	return named, err
}

// Questions lists what a person must still say.
func (d Draft) Questions() []manifest.Question {
	return slices.DeleteFunc(manifest.Questions(), func(q manifest.Question) bool { return q.OfWrites && !d.MayWrite })
}

// Text is the tool.yaml.
func (d Draft) Text() string {
	lines := []string{"purpose: " + flow(d.Purpose), "server: " + flow(d.Server)}
	if d.URL != "" {
		lines[1] += " # " + sentence(d.URL)
	}
	if len(d.input) > 0 {
		lines = append(lines, "input:")
	}
	for _, name := range slices.Sorted(maps.Keys(d.input)) {
		lines = append(lines, "  "+flow(name)+": "+flow(d.input[name]))
	}
	lines = append(lines, "call: "+flow(d.call))
	if d.output != nil {
		lines = append(lines, "output: "+flow(d.output))
	}
	for _, q := range d.Questions() {
		if q.Key == "idempotency_key" && d.keyPlace != "" {
			q.Ask += " The server takes one: {" + reason.Line(d.keyPlace) + ", lasts: …}"
		}
		lines = append(lines, q.Key+": "+manifest.Undecided+" # "+q.Ask)
	}
	return strings.Join(lines, "\n") + "\n"
}

// flow writes a value on one line. Every string is plain or quoted, so no text from a source can be anything but a value.
func flow[T any](value T) string {
	var node yaml.Node
	_ = node.Encode([]T{value}) // It is made of maps, lists and scalars. In a list, a string is quoted as it must be anywhere.
	node.Style = yaml.FlowStyle
	quote(&node)
	text, _ := yaml.Marshal(&node)
	line := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(string(text)), "["), "]")
	return invisible.ReplaceAllStringFunc(line, func(r string) string { return strings.Trim(strconv.QuoteToASCII(r), `"`) }) // It is in double quotes.
}

var invisible = regexp.MustCompile(`\p{C}`)

var safeAnywhere = regexp.MustCompile(`^[A-Za-z_$][\w $./-]*$`)

// quote leaves nothing for another YAML reader to take differently.
func quote(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag == "!!str" && !safeAnywhere.MatchString(node.Value) {
		node.Style = yaml.SingleQuotedStyle
		if reason.Line(node.Value) != node.Value {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	for _, child := range node.Content {
		quote(child)
	}
}

// scalar writes a number in full, with no exponent.
type scalar struct{ value any }

func (s scalar) MarshalYAML() (any, error) {
	switch n := s.value.(type) {
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(strict.Plain(n))}, nil
	case float64:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(n, 'f', -1, 64)}, nil
	default:
		return s.value, nil
	}
}

var (
	markup        = regexp.MustCompile(`</?(p|a|code|em|strong|b|i|br|ul|li)\b[^>]*>|\]\([^)]*\)|[\[\x60]`)
	firstSentence = regexp.MustCompile(`^.{20,}?[a-z0-9)][.!?](\s+[A-Z]|$)`)
)

// sentence is the start of a description, in visible characters. It is what a model is shown, and so what a person must review.
func sentence(description string) string {
	text := reason.Line(markup.ReplaceAllString(description, ""))
	if first := firstSentence.FindStringSubmatch(text); first != nil {
		text = strings.TrimSuffix(first[0], first[1])
	}
	return reason.Excerpt(text)
}
