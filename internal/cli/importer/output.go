package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"interlock/internal/declared/manifest"
)

// outputLevels is how many objects deep an answer's fields are kept.
const outputLevels = 2

// sketch returns the shape of an answer, or nil if nothing of it can be named.
func (r *reader) sketch(path string, value any, levels int) (any, error) {
	s, err := r.schema(value)
	if err != nil {
		return nil, fieldError{path, err}
	}
	// An ID that can be expanded into its record is an ID, unless that is asked for.
	if len(s.choices) > 1 && s.choices[0].kind == "string" && !slices.ContainsFunc(s.choices[1:], func(c schema) bool { return c.kind != "object" && c.kind != "string" }) {
		return "string", nil
	}
	switch {
	case s.WriteOnly, s.choices != nil, strings.HasSuffix(path, "[][][]"):
		return nil, nil
	case s.kind == "array":
		item, err := r.sketch(path+"[]", s.items, levels)
		if item == nil {
			return nil, err
		}
		return []any{item}, err
	case s.kind == "object" && levels > 0:
		return r.sketchFields(path, s, levels)
	case slices.Contains([]string{"string", "integer", "number", "boolean"}, s.kind):
		return s.kind, nil
	default:
		return nil, nil
	}
}

func (r *reader) sketchFields(path string, s schema, levels int) (_ any, err error) {
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(s.properties)) {
		field, fieldErr := r.sketch(path+"."+name, s.properties[name], levels-1)
		if field != nil && manifest.ArgumentName.MatchString(name) {
			fields[name] = field
		}
		err = cmp.Or(err, fieldErr)
	}
	if len(fields) == 0 {
		return nil, err
	}
	return fields, err
}
