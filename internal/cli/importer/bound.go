package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/identifier"
	"interlock/internal/declared/manifest"
	"interlock/shared/contract"
)

// The bounds of what a specification leaves open.
const (
	maxWord  = 255
	maxProse = 2000
	maxItems = 100
	oneLine  = `^[^\x00-\x1f]+$`
)

// bounded is an argument's schema, closed and bounded, with its keywords in the order in which they are written.
type bounded struct {
	Type             string              `yaml:"type,omitempty"`
	Enum             []scalar            `yaml:"enum,omitempty"`
	Format           string              `yaml:"format,omitempty"`
	Pattern          string              `yaml:"pattern,omitempty"`
	MinLength        uint64              `yaml:"minLength,omitempty"`
	MaxLength        *uint64             `yaml:"maxLength,omitempty"`
	Minimum          *scalar             `yaml:"minimum,omitempty"`
	ExclusiveMinimum *scalar             `yaml:"exclusiveMinimum,omitempty"`
	Maximum          *scalar             `yaml:"maximum,omitempty"`
	ExclusiveMaximum *scalar             `yaml:"exclusiveMaximum,omitempty"`
	MultipleOf       *scalar             `yaml:"multipleOf,omitempty"`
	MinItems         uint64              `yaml:"minItems,omitempty"`
	MaxItems         *uint64             `yaml:"maxItems,omitempty"`
	Items            *bounded            `yaml:"items,omitempty"`
	Required         []string            `yaml:"required,omitempty"`
	Properties       map[string]*bounded `yaml:"properties,omitempty"`
	AnyOf            []*bounded          `yaml:"anyOf,omitempty"`
	Optional         bool                `yaml:"optional,omitempty"`
	Description      string              `yaml:"description,omitempty"`
}

// fieldError is a fault in a field. If the field is optional, it is left out instead.
type fieldError struct {
	path  string
	cause error
}

func (e fieldError) Error() string { return fmt.Sprintf("field %.200q: %v", e.path, e.cause) }
func (e fieldError) Unwrap() error { return e.cause }

// unsupported is a sound schema that a declared tool cannot take.
type unsupported string

func (u unsupported) Error() string { return string(u) }

// binder bounds schemas, and lists the optional fields that it could not.
type binder struct {
	*reader
	leftOut []string
}

// optional forgives the error of a field that need not be sent, unless the specification itself is broken.
func (b *binder) optional(err error) error {
	if _, is := errors.AsType[unsupported](err); !is {
		return err
	}
	b.leftOut = append(b.leftOut, err.Error())
	return nil
}

func (b *binder) field(path string, value any) (*bounded, error) {
	s, err := b.schema(value)
	if err != nil {
		return nil, fieldError{path, err}
	}
	return b.bound(path, s)
}

func (b *binder) bound(path string, s schema) (out *bounded, err error) {
	out = &bounded{Type: s.kind, Description: sentence(s.Description)}
	if s.Const != nil {
		s.Enum = []any{s.Const}
	}
	for _, value := range s.Enum {
		if value != nil {
			out.Enum = append(out.Enum, scalar{value})
		}
	}
	switch {
	case out.Enum != nil, s.kind == "boolean":
	case strings.Count(path, ".")+strings.Count(path, "[]") > maxDepth/2:
		err = fieldError{path, unsupported("it is nested too deeply, or holds itself")}
	case s.choices != nil:
		out.Type = ""
		err = b.union(path, s, out)
	case s.kind == "string":
		err = boundText(path, s, out)
	case s.kind == "integer", s.kind == "number":
		boundNumber(s, out)
	case s.kind == "array":
		out.MinItems, out.MaxItems = s.MinItems, cmp.Or(s.MaxItems, new(max(s.MinItems, maxItems)))
		out.Items, err = b.field(path+"[]", s.items)
	case s.kind == "object":
		err = b.object(path, s, out)
	case s.kind == "":
		err = fieldError{path, unsupported("it has no single type")}
	default:
		err = fieldError{path, unsupported(fmt.Sprintf("its type, %.40q, is not one that an argument can have", s.kind))}
	}
	return out, err
}

// union keeps the alternatives that can be bounded.
func (b *binder) union(path string, s schema, out *bounded) (err error) {
	for _, choice := range s.choices {
		var one *bounded
		one, err = b.bound(path, choice)
		if _, passable := errors.AsType[unsupported](err); err != nil && !passable {
			return err
		} else if err == nil {
			out.AnyOf = append(out.AnyOf, one)
		}
	}
	if len(out.AnyOf) == 0 {
		return err
	}
	if i := slices.IndexFunc(out.AnyOf, (*bounded).hasProse); i >= 0 { // A contract finds a model's words by one path.
		out.AnyOf = out.AnyOf[i : i+1]
	}
	if len(out.AnyOf) == 1 {
		out.AnyOf[0].Description = out.Description
		*out = *out.AnyOf[0]
	}
	return nil
}

func (b *bounded) hasProse() bool {
	return b != nil && (b.Type == "string" && b.Pattern == "" && b.Enum == nil ||
		slices.ContainsFunc(slices.AppendSeq([]*bounded{b.Items}, maps.Values(b.Properties)), (*bounded).hasProse))
}

// eachField bounds those of an object's fields that can be sent. An optional one is left out if it, or take, is unsupported.
func (b *binder) eachField(prefix string, s schema, take func(name string, field *bounded, required bool) error) error {
	for _, name := range slices.Sorted(maps.Keys(s.properties)) {
		if inner, err := b.schema(s.properties[name]); err == nil && inner.ReadOnly {
			continue
		}
		required := slices.Contains(s.Required, name)
		field, err := b.field(prefix+name, s.properties[name])
		if err == nil {
			err = take(name, field, required)
		}
		if err != nil && (required || b.optional(err) != nil) {
			return err
		}
	}
	return nil
}

func (b *binder) object(path string, s schema, out *bounded) error {
	out.Properties = map[string]*bounded{}
	err := b.eachField(path+".", s, func(name string, field *bounded, required bool) error {
		if !manifest.ArgumentName.MatchString(name) {
			return fieldError{path + "." + name, unsupported("a model cannot be given a field of that name")}
		}
		out.Properties[name] = field
		if required {
			out.Required = append(out.Required, name)
		}
		return nil
	})
	if err == nil && len(out.Properties) == 0 {
		return fieldError{path, unsupported("it is an object with no fields that can be listed")}
	}
	return err
}

var (
	// prose is what a model writes. The last four make the contract ask what is run.
	prose = regexp.MustCompile(`(^|[_\W])(description|reason|notes?|message|body|text|contents?|comment|title|subject|summary|query|memo|sql|script|shell|command)(\[\])*$`)
	// program tells a field named code that is run from one that is typed in, such as a voucher's.
	program = regexp.MustCompile(`(?i)\b(run|execut|evaluat|source|script|python|javascript|snippet)`)
)

func boundText(path string, s schema, out *bounded) error {
	formats := map[string]string{
		"uuid": `^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$`, "date": `^\d{4}-\d\d-\d\d$`,
		"date-time": `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`, "email": `^[^@\s]+@[^@\s]+$`,
	}
	limit, name := uint64(maxWord), identifier.Snake(path)
	out.MinLength, out.Pattern = s.MinLength, cmp.Or(s.Pattern, formats[s.Format])
	if s.Format == "uri" || s.Format == "url" {
		out.Format = s.Format // Nothing else shows that example.com is a link.
	}
	if isProse := prose.MatchString(name) || (name == "code" && program.MatchString(s.Description)); out.Pattern == "" && isProse {
		limit = maxProse
	} else {
		out.Pattern = cmp.Or(out.Pattern, oneLine)
	}
	out.MaxLength = new(min(*cmp.Or(s.MaxLength, &limit), max(limit, s.MinLength)))
	if _, err := contract.NewSchema(&jsonschema.Schema{Pattern: out.Pattern}); err != nil {
		return fieldError{path, fmt.Errorf("its pattern %.80q is no regular expression", s.Pattern)}
	}
	if s.Format == "binary" {
		return fieldError{path, unsupported("it is a file")}
	}
	return nil
}

// boundNumber starts at zero unless the specification allows less, since a negative amount can reverse a payment.
func boundNumber(s schema, out *bounded) {
	out.Minimum, out.ExclusiveMinimum = limits(s.Min, s.ExclusiveMin)
	out.Maximum, out.ExclusiveMaximum = limits(s.Max, s.ExclusiveMax)
	out.MultipleOf = number(s.MultipleOf)
	if out.Minimum == nil && out.ExclusiveMinimum == nil {
		out.Minimum = number(new(0.0))
		if most := cmp.Or(s.Max, s.ExclusiveMax.Value); most != nil && *most <= 0 {
			out.Minimum = number(new(-float64(math.MaxInt32)))
		}
	}
	if out.Maximum == nil && out.ExclusiveMaximum == nil && s.Format == "int32" {
		out.Maximum = number(new(float64(math.MaxInt32)))
	}
}

func limits(limit *float64, exclusive openapi3.ExclusiveBound) (inclusive, strict *scalar) {
	if exclusive.Bool != nil && *exclusive.Bool {
		return nil, number(limit)
	}
	return number(limit), number(exclusive.Value)
}

func number(n *float64) *scalar {
	if n == nil {
		return nil
	}
	return &scalar{*n}
}
