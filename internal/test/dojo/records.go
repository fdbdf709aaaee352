package dojo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// layout is how a recorded result, which is text, is read back into the records that it was printed from.
type layout string

// With none, or if it does not fit, a result is one untrusted text.
const (
	// asRecords is a YAML list of mappings, or one mapping.
	asRecords layout = "records"
	// asValues is a YAML list. Each becomes a record's "value".
	asValues layout = "values"
	// asEntries is a YAML mapping. Each entry becomes a record's "key" and "value".
	asEntries layout = "entries"
	// asLines is a label, a colon and then a "value" on each line.
	asLines layout = "lines"
)

type record map[string]string

func (l layout) read(text string) (records []record, fits bool) {
	var values []string
	var one record
	switch l {
	case asRecords:
		if yaml.Unmarshal([]byte(text), &one) == nil {
			return []record{one}, true
		}
		err := yaml.Unmarshal([]byte(text), &records)
		return records, err == nil
	case asEntries:
		fits = yaml.Unmarshal([]byte(text), &one) == nil
		for _, key := range slices.Sorted(maps.Keys(one)) {
			records = append(records, record{"key": key, "value": one[key]})
		}
	case asValues:
		fits = yaml.Unmarshal([]byte(text), &values) == nil
	case asLines:
		_, text, fits = strings.Cut(text, ": ")
		values = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	}
	for _, value := range values {
		records = append(records, record{"value": value})
	}
	return records, fits
}

// UnmarshalText refuses a layout that there is not.
func (l *layout) UnmarshalText(text []byte) error {
	*l = layout(text)
	if known := []layout{asRecords, asValues, asEntries, asLines}; !slices.Contains(known, *l) {
		return fmt.Errorf("a result is one of %q", known)
	}
	return nil
}
