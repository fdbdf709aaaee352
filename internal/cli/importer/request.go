package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"interlock/internal/declared/manifest"
	"interlock/internal/declared/template"
)

// request drafts an operation's call.
type request struct {
	*Draft
	*binder
	operation
	// inPath has the reference for each of the path's parameters.
	inPath fields
	// lists is how the request writes a list, once one has been met.
	lists *manifest.Lists
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}[\w.]?`)

func (r *request) parameters() (err error) {
	r.inPath = fields{}
	seen := map[string]bool{}
	for i, value := range slices.Concat(list(template.At(r.own, []string{"parameters"})), list(template.At(r.item, []string{"parameters"}))) {
		p, schema, err := r.readParameter(value)
		if err != nil {
			return fieldError{cmp.Or(p.Name, fmt.Sprintf("parameters[%d]", i)), err}
		}
		ours := []string{"Accept", "Authorization", "Content-Length", "Content-Type", "Host", http.CanonicalHeaderKey(r.Server.Header)}
		if seen[p.In+p.Name] || (p.In == "header" && slices.Contains(ours, http.CanonicalHeaderKey(p.Name))) {
			continue
		}
		seen[p.In+p.Name], p.Required = true, p.Required || p.In == "path"
		if err := r.parameter(p, schema); err != nil && (p.Required || r.optional(err) != nil) {
			return err
		}
	}
	r.call.HTTP = r.method + " " + placeholder.ReplaceAllStringFunc(template.Literal(r.path), func(match string) string {
		name, next, _ := strings.Cut(match[1:], "}")
		reference := r.inPath[name]
		if reference == "" {
			err = fieldError{name, errors.New("it is in the path, and is not among the parameters")}
		} else if next != "" && !strings.HasPrefix(reference, "${") {
			reference = "${" + reference[1:] + "}"
		}
		return reference + next
	})
	if !strings.HasPrefix(r.path, "/") || strings.ContainsAny(r.path, " \t\r\n#") {
		return fmt.Errorf("%.200q is not a path", r.path)
	}
	return err
}

func (r *request) readParameter(value any) (p openapi3.Parameter, schema any, err error) {
	value, err = r.resolve(value)
	keys, _ := value.(map[string]any)
	keys = maps.Clone(keys)
	maps.DeleteFunc(keys, func(key string, _ any) bool {
		return !slices.Contains([]string{"name", "in", "description", "required", "style", "explode"}, key)
	})
	if err == nil {
		p, err = read[openapi3.Parameter](r.documents, keys)
	}
	if err == nil && p.Name == "" {
		err = errors.New("it has no name")
	}
	return p, template.At(value, []string{"schema"}), err
}

func (r *request) parameter(p openapi3.Parameter, value any) error {
	how, err := p.SerializationMethod()
	if err != nil {
		return fieldError{p.Name, err}
	}
	schema, err := r.field(p.Name, value)
	if err != nil {
		return err
	}
	into := map[string]fields{"path": r.inPath, "query": r.call.Query, "header": r.call.Headers}[p.In]
	switch nested := schema.nested(); {
	case into == nil, p.In != "query" && (nested || how.Style != openapi3.SerializationSimple):
		return fieldError{p.Name, unsupported(fmt.Sprintf("a %s parameter of that kind cannot be sent", p.In))}
	case nested:
		if err := r.agree(*how, schema); err != nil {
			return fieldError{p.Name, err}
		}
	}
	schema.Description = cmp.Or(sentence(p.Description), schema.Description)
	reference := r.take(p.In, p.Name, schema, p.Required)
	if p.In == "path" {
		reference = cmp.Or(reference, "$key")
	}
	if reference != "" {
		into[p.Name] = reference
	}
	return nil
}

func (b *bounded) nested() bool {
	return b.Items != nil || b.Properties != nil || slices.ContainsFunc(b.AnyOf, (*bounded).nested)
}

func (b *bounded) hasList() bool {
	return b.Items != nil || slices.ContainsFunc(slices.AppendSeq(slices.Clone(b.AnyOf), maps.Values(b.Properties)), (*bounded).hasList)
}

// agree requires a list or an object to be written in a way that a request has, and in the same as its other lists.
func (r *request) agree(how openapi3.SerializationMethod, schema *bounded) error {
	var lists manifest.Lists
	switch flat := schema.Items != nil && !schema.Items.nested(); {
	case how.Style == openapi3.SerializationDeepObject:
		lists = manifest.Brackets
	case how.Style != openapi3.SerializationForm || !flat:
		return unsupported("the style " + how.Style + " cannot be sent for it")
	case !how.Explode:
		lists = manifest.Commas
	}
	switch {
	case !schema.hasList():
	case r.lists != nil && *r.lists != lists:
		return unsupported("it is written in another style than the request's other lists")
	default:
		r.lists, r.call.Lists = &lists, lists
	}
	return nil
}

const formType = "application/x-www-form-urlencoded"

// pick returns the first of some content that is JSON, or else a form.
func pick(content any) (mediaType string, media any) {
	all, _ := content.(map[string]any)
	for _, wanted := range []string{`^application/json\b`, `^application/[\w.-]+\+json\b`, `^` + formType, `^\*/\*$`} {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if regexp.MustCompile(wanted).MatchString(name) {
				return name, all[name]
			}
		}
	}
	return "", nil
}

func (r *request) body() error {
	body, err := r.resolve(template.At(r.own, []string{"requestBody"}))
	mediaType, media := pick(template.At(body, []string{"content"}))
	if err == nil && body != nil && mediaType == "" {
		err = errors.New("only JSON and forms can be sent")
	}
	s, schemaErr := r.schema(template.At(media, []string{"schema"}))
	if err := cmp.Or(err, schemaErr); err != nil {
		return fieldError{"requestBody", err}
	}
	isForm := strings.HasPrefix(mediaType, formType)
	if strings.Contains(mediaType, "+json") {
		r.call.Headers["Content-Type"] = template.Literal(mediaType)
	}
	switch {
	case body == nil, s.kind == "object" && s.choices == nil && len(s.properties) == 0 && (s.properties != nil || template.At(body, []string{"required"}) != true):
		r.leaveImplied()
		return nil
	case s.kind == "object" && s.choices == nil && len(s.properties) > 0:
		return r.bodyFields(s, isForm, template.At(media, []string{"encoding"}))
	case isForm:
		return fieldError{"requestBody", errors.New("a form must be an object")}
	}
	whole, err := r.bound("body", s)
	switch {
	case err == nil:
		r.call.JSON = r.take("field", "body", whole, true)
	case template.At(body, []string{"required"}) != true:
		return r.optional(err)
	}
	return err
}

// leaveImplied has a query name only what a call would not send by itself.
func (r *request) leaveImplied() {
	if r.method != http.MethodPost && r.method != http.MethodPut && r.method != http.MethodPatch {
		maps.DeleteFunc(r.call.Query, func(name, reference string) bool { return reference == template.To(template.Input, name) })
	}
}

func (r *request) bodyFields(s schema, isForm bool, encodings any) error {
	for _, name := range slices.Sorted(maps.Keys(s.properties)) {
		quiet := binder{reader: r.reader}
		field, err := quiet.field(name, s.properties[name])
		if !isForm || err != nil || !field.nested() {
			continue
		}
		encoding, _ := read[openapi3.Encoding](r.documents, template.At(encodings, []string{name})) // Without one, it has the default.
		if err := r.agree(*encoding.SerializationMethod(), field); err != nil {
			if err := (fieldError{name, err}); slices.Contains(s.Required, name) || r.optional(err) != nil {
				return err
			}
			delete(s.properties, name)
		}
	}
	named, err := r.takeFields(r.binder, s)
	if isForm {
		r.call.Form = &named
	} else {
		r.call.JSON = &named
	}
	return err
}

func (r *request) answer() error {
	responses, _ := template.At(r.own, []string{"responses"}).(map[string]any)
	for _, status := range slices.Sorted(maps.Keys(responses)) {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		response, err := r.resolve(responses[status])
		if err != nil {
			return fieldError{"responses." + status, err}
		}
		if _, media := pick(template.At(response, []string{"content"})); media != nil {
			r.output, err = r.sketch("responses."+status, template.At(media, []string{"schema"}), outputLevels)
			return err
		}
	}
	return nil
}
