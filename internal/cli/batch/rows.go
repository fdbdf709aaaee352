package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// field is one value of a record. Its name is as it was written, and its key is what it is known by.
type field struct{ name, key, value string }

// row is a record's fields. A name can repeat.
type row struct {
	line   int
	fields []field
}

// keyOf ignores case, spacing and punctuation between words.
func keyOf(name string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(name))), "")
}

func (r row) has(key string) bool {
	return slices.ContainsFunc(r.fields, func(f field) bool { return f.key == key })
}

// among returns the keys that a row has.
func (r row) among(keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return !r.has(key) })
}

// names returns how the fields with some keys were written, or with none given, all of them.
func (r row) names(keys ...string) (names []string) {
	for _, f := range r.fields {
		if len(keys) == 0 || slices.Contains(keys, f.key) {
			names = append(names, f.name)
		}
	}
	return names
}

// values returns what a field holds, each value once.
func (r row) values(key string) (values []string) {
	for _, f := range r.fields {
		if value := strings.TrimSpace(f.value); f.key == key && value != "" {
			values = append(values, value)
		}
	}
	return slices.Compact(values)
}

// columnsOf returns each field that any row has, with a value if any has one.
func columnsOf(rows []row) (columns row) {
	places := map[string]int{}
	for _, r := range rows {
		for _, f := range r.fields {
			if _, seen := places[f.key]; !seen {
				places[f.key], columns.fields = len(columns.fields), append(columns.fields, f)
			}
			column := &columns.fields[places[f.key]]
			column.value = cmp.Or(strings.TrimSpace(column.value), strings.TrimSpace(f.value))
		}
	}
	return columns
}

func fromRows(rows []row, options Options) (items []Item, notes []string, err error) {
	columns := columnsOf(rows)
	for _, name := range options.named() {
		if !columns.has(keyOf(name)) {
			return nil, nil, fmt.Errorf("%d: there is no field %.80q among %s", rows[0].line, name, some(columns.names()))
		}
	}
	id, notes, err := columns.idKey(options.IDField)
	if err != nil {
		return nil, nil, fmt.Errorf("%d: %w", rows[0].line, err)
	}
	used, unnamed := map[string]bool{}, []int{}
	for _, r := range rows {
		item, keys, err := r.item(id, options.Fields)
		if err != nil {
			return nil, nil, fmt.Errorf("%d: %w", r.line, err)
		}
		for _, key := range keys {
			used[key] = true
		}
		if item.ID == "" {
			unnamed = append(unnamed, r.line)
		}
		items = append(items, item)
	}
	left := row{fields: slices.DeleteFunc(slices.Clone(columns.fields), func(f field) bool { return used[f.key] || f.value == "" })}
	if len(left.fields) > 0 {
		notes = append(notes, fmt.Sprintf("The text is from %s, leaving out the fields %s; name all that you want with --field.",
			some(columns.names(slices.DeleteFunc(slices.Collect(maps.Keys(used)), func(key string) bool { return key == id })...)), some(left.names())))
	}
	switch {
	case id == "" && len(left.fields) > 0:
		notes = append(notes, "The requests are numbered from 1; name their IDs with --id-field.")
	case id != "" && len(unnamed) > 0:
		notes = append(notes, fmt.Sprintf("There is no %.80q on lines %s, so those requests go by their position.", columns.names(id)[0], some(unnamed)))
	}
	return items, notes, nil
}

// item also returns the keys of the fields that it used.
func (r row) item(id string, chosen []string) (item Item, used []string, err error) {
	used, err = r.textKeys(chosen)
	if err != nil {
		return item, nil, err
	}
	var parts []string
	for _, key := range used {
		parts = append(parts, r.values(key)...)
	}
	item = Item{Line: r.line, Text: strings.Join(slices.Compact(parts), "\n\n")}
	if id == "id" && r.values(id) == nil && r.has("reportid") {
		id = "reportid"
	}
	if id == "" {
		return item, used, nil
	}
	ids := r.values(id)
	if len(ids) > 1 {
		return item, nil, fmt.Errorf("the field %.80q is there twice; remove one, or name another with --id-field", r.names(id)[0])
	}
	item.ID = strings.Join(ids, "")
	return item, append(used, id), nil
}

// some prints the first of a list that may be very long.
func some[T string | int](all []T) string {
	const most = 12
	verb := "%.60q"
	if _, isNumbers := any(all).([]int); isNumbers {
		verb = "%d"
	}
	if len(all) > most {
		return fmt.Sprintf(verb+" and %d more", all[:most], len(all)-most)
	}
	return fmt.Sprintf(verb, all)
}
