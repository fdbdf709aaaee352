package contract

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/strict"
)

// Normalizer is one thing that is done to an argument.
type Normalizer string

// The first three apply to a string, or to each string of a list. Set sorts a list and drops repeats.
const (
	Trim  Normalizer = "trim"
	Lower Normalizer = "lower"
	Upper Normalizer = "upper"
	Set   Normalizer = "set"
)

// Normalize applies the contract's normalizers to arguments that have passed their schema.
func (c Contract) Normalize(arguments json.RawMessage) (json.RawMessage, error) {
	var fields map[string]any
	if err := strict.KeepNumbers(arguments, &fields); err != nil {
		return nil, err
	}
	for name, value := range fields {
		for _, n := range c.Normalized[name] {
			value = n.apply(value)
		}
		fields[name] = value
	}
	return json.Marshal(fields)
}

func (n Normalizer) apply(value any) any {
	switch v := value.(type) {
	case string:
		if change, known := map[Normalizer]func(string) string{Trim: strings.TrimSpace, Lower: strings.ToLower, Upper: strings.ToUpper}[n]; known {
			return change(v)
		}
	case []any:
		if n == Set {
			slices.SortFunc(v, compare)
			return slices.CompactFunc(v, func(a, b any) bool { return compare(a, b) == 0 })
		}
		for i := range v {
			v[i] = n.apply(v[i])
		}
	}
	return value
}

// compare orders by the length of the JSON and then by its bytes, which puts counting numbers in their order.
func compare(a, b any) int {
	x, _ := json.Marshal(a) // Both have been JSON before.
	y, _ := json.Marshal(b)
	return cmp.Or(cmp.Compare(len(x), len(y)), slices.Compare(x, y))
}
