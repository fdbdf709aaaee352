package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"interlock/internal/base/strict"
)

// explain rewrites a validator's error for whoever must correct the value. It names fields, and quotes no value.
func explain(err error) error {
	failure, ok := errors.AsType[*validator.ValidationError](err)
	if !ok {
		return err
	}
	problems := problemsOf(failure)
	slices.Sort(problems)
	return fmt.Errorf("%.500s", strings.Join(slices.Compact(problems), "; "))
}

func nameOf(path []string) string {
	if len(path) == 0 {
		return "the value"
	}
	return fmt.Sprintf("%.120q", strings.Join(path, "."))
}

func problemsOf(failure *validator.ValidationError) (problems []string) {
	each := func(fields []string, cause string) []string {
		for _, field := range fields {
			problems = append(problems, nameOf(append(slices.Clip(failure.InstanceLocation), field))+" "+cause)
		}
		return problems
	}
	switch k := failure.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, "is required")
	case *kind.Dependency:
		return each(k.Missing, fmt.Sprintf("is required with %q", k.Prop))
	case *kind.DependentRequired:
		return each(k.Missing, fmt.Sprintf("is required with %q", k.Prop))
	case *kind.AdditionalProperties:
		return each(k.Properties, "is not a known field")
	case *kind.PropertyNames:
		return []string{fmt.Sprintf("%.120q is not allowed as the name of a field (propertyNames)", k.Property)}
	case *kind.AnyOf, *kind.OneOf:
		return unionProblems(failure)
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			problems = append(problems, problemsOf(cause)...)
		}
		return problems
	default:
		return []string{nameOf(failure.InstanceLocation) + " " + causeOf(k)}
	}
}

// unionProblems are those of the variant that was meant, where its type or its tag says which that is.
func unionProblems(failure *validator.ValidationError) []string {
	var meant [][]string
	var types kind.Type
	var tags tag
	for _, cause := range failure.Causes {
		for len(cause.Causes) == 1 && !isUnion(cause) {
			cause = cause.Causes[0]
		}
		here := len(cause.InstanceLocation) == len(failure.InstanceLocation)
		mistyped, _ := cause.ErrorKind.(*kind.Type)
		other, mistagged := tagIn(cause)
		switch {
		case here && mistyped != nil:
			types = kind.Type{Got: mistyped.Got, Want: append(types.Want, mistyped.Want...)}
		case here && mistagged:
			tags = tag{field: other.field, values: append(tags.values, other.values...)}
		default:
			meant = append(meant, problemsOf(cause))
		}
	}
	name := nameOf(failure.InstanceLocation)
	switch {
	case len(meant) == 1:
		return meant[0]
	case len(meant) > 1:
		var forms []string
		for _, problems := range meant {
			forms = append(forms, strings.Join(slices.Sorted(slices.Values(problems)), " and "))
		}
		return []string{fmt.Sprintf("%s fits none of its forms: either %.500s", name, strings.Join(forms, ", or "))}
	case tags.values != nil:
		return []string{fmt.Sprintf("%s must have one of %s as its %q", name, listOf(tags.values), tags.field)}
	case types.Want != nil:
		return []string{name + " " + causeOf(&types)}
	default:
		return []string{name + " fits more than one of its forms (oneOf)"}
	}
}

func isUnion(failure *validator.ValidationError) bool {
	path := failure.ErrorKind.KeywordPath()
	return slices.Equal(path, []string{"anyOf"}) || slices.Equal(path, []string{"oneOf"})
}

func tagIn(failure *validator.ValidationError) (tag, bool) {
	if format, ok := failure.ErrorKind.(*kind.Format); ok {
		return errors.AsType[tag](format.Err)
	}
	return tag{}, false
}

func causeOf(failure validator.ErrorKind) string {
	switch k := failure.(type) {
	case *kind.Type:
		return fmt.Sprintf("must be %s, not %s", typeNames(k.Want...), typeNames(k.Got))
	case *kind.Enum:
		return "must be one of " + listOf(k.Want) + " (enum)"
	case *kind.Const:
		return "must be " + listOf([]any{k.Want})
	case *kind.Format:
		if other, ok := errors.AsType[tag](k.Err); ok {
			return fmt.Sprintf("must have one of %s as its %q", listOf(other.values), other.field)
		}
		if k.Want == "regex" {
			return fmt.Sprintf("has the pattern %.200q, which is unsound: %v", k.Got, k.Err)
		}
		return "must be a valid " + k.Want + " (format)"
	case *kind.FalseSchema:
		return "is not allowed"
	default:
		return fmt.Sprintf("must %s (%s)", demandOf(failure), strings.Join(failure.KeywordPath(), " "))
	}
}

func demandOf(failure validator.ErrorKind) string {
	switch k := failure.(type) {
	case *kind.Pattern:
		return fmt.Sprintf("match %.200s", k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("have at least %d characters, not %d", k.Want, k.Got)
	case *kind.MaxLength:
		return fmt.Sprintf("have at most %d characters, not %d", k.Want, k.Got)
	case *kind.MinItems:
		return fmt.Sprintf("have at least %d items, not %d", k.Want, k.Got)
	case *kind.MaxItems:
		return fmt.Sprintf("have at most %d items, not %d", k.Want, k.Got)
	case *kind.AdditionalItems:
		return fmt.Sprintf("have %d items fewer", k.Count)
	case *kind.UniqueItems:
		return fmt.Sprintf("not repeat item %d as item %d", k.Duplicates[0], k.Duplicates[1])
	case *kind.MinProperties:
		return fmt.Sprintf("have at least %d fields, not %d", k.Want, k.Got)
	case *kind.MaxProperties:
		return fmt.Sprintf("have at most %d fields, not %d", k.Want, k.Got)
	case *kind.Minimum:
		return "be at least " + strict.Decimal(k.Want)
	case *kind.Maximum:
		return "be at most " + strict.Decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "be more than " + strict.Decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "be less than " + strict.Decimal(k.Want)
	case *kind.MultipleOf:
		return "be a multiple of " + strict.Decimal(k.Want)
	default:
		return "meet a condition of its schema"
	}
}

func listOf(values []any) string {
	encoded, _ := json.Marshal(values) // They have been JSON before.
	return string(encoded[1 : len(encoded)-1])
}

func typeNames(types ...string) string {
	words := map[string]string{
		"null": "null", "boolean": "a boolean", "integer": "an integer", "number": "a number", "string": "a string", "array": "a list", "object": "an object",
	}
	var names []string
	for _, name := range types {
		if !slices.Contains(names, words[name]) {
			names = append(names, words[name])
		}
	}
	return strings.Join(names, " or ")
}
