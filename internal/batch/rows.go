package batch

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// row is a record's fields, by their names in lower case.
type row struct {
	line   int
	fields map[string]string
}

func textNames() []string {
	return []string{"input", "text", "report", "body", "description", "message"}
}

func nameOf(field string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(field))), "_")
}

func fromRows(rows []row, chosen []string) (items []Item, ignored []string, err error) {
	left := map[string]bool{}
	for _, r := range rows {
		names, err := r.textFields(chosen)
		if err != nil {
			return nil, nil, fmt.Errorf("%d: %w", r.line, err)
		}
		var parts []string
		for _, name := range names {
			parts = append(parts, strings.TrimSpace(r.fields[name]))
		}
		for name := range r.fields {
			if name != "id" && name != "report_id" && !slices.Contains(names, name) && strings.TrimSpace(r.fields[name]) != "" {
				left[name] = true
			}
		}
		items = append(items, Item{ID: cmp.Or(r.fields["id"], r.fields["report_id"]), Line: r.line, Text: strings.Join(parts, "\n\n")})
	}
	return items, slices.Sorted(maps.Keys(left)), nil
}

func (r row) textFields(chosen []string) (names []string, err error) {
	has := func(name string) bool { _, has := r.fields[name]; return has }
	for _, field := range chosen {
		if names = append(names, nameOf(field)); !has(nameOf(field)) {
			return nil, fmt.Errorf("there is no field %.80q among %.200q", field, slices.Sorted(maps.Keys(r.fields)))
		}
	}
	if names == nil {
		if names = slices.DeleteFunc(textNames(), func(name string) bool { return !has(name) }); len(names) != 1 {
			return nil, fmt.Errorf("exactly one of the fields %.200q must be among %q; or name the text with --field", slices.Sorted(maps.Keys(r.fields)), textNames())
		}
	}
	return names, nil
}

func (r row) set(name, value string) error {
	if _, twice := r.fields[nameOf(name)]; twice && nameOf(name) != "" {
		return fmt.Errorf("%d: the field %.80q is there twice", r.line, name)
	}
	r.fields[nameOf(name)] += value
	return nil
}

// table takes the delimiter that gives the first row a column for the text.
func table(text string, chosen []string) (rows []row, err error) {
	var reader *csv.Reader
	var header []string
	for _, delimiter := range ";\t," { // The last is the one to report a mistake by.
		reader = csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
		header, err = nextRecord(reader)
		if len(header) > 1 && slices.ContainsFunc(header, func(name string) bool {
			return slices.ContainsFunc(append(textNames(), chosen...), func(wanted string) bool { return nameOf(wanted) == nameOf(name) })
		}) {
			break
		}
	}
	if err == nil {
		err = checkHeader(reader, header, chosen)
	}
	for err == nil {
		var record []string
		if record, err = nextRecord(reader); err != nil {
			break
		}
		r := row{fields: map[string]string{}}
		if r.line, _ = reader.FieldPos(0); len(record) != len(header) {
			return nil, fmt.Errorf("%d: it has %d fields, and the first row has %d; put text that holds a %q in quotes", r.line, len(record), len(header), reader.Comma)
		}
		for i, name := range header {
			err = cmp.Or(err, r.set(name, record[i]))
		}
		rows = append(rows, r)
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, fmt.Errorf("%d: %w", syntax.Line, syntax.Err)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return rows, nil
}

func checkHeader(reader *csv.Reader, header, chosen []string) error {
	names := row{fields: map[string]string{}}
	for _, name := range header {
		names.fields[nameOf(name)] = ""
	}
	_, err := names.textFields(chosen)
	if line, _ := reader.FieldPos(0); err != nil {
		return fmt.Errorf("%d: the first row must name the columns, with nothing above it: %w", line, err)
	}
	return nil
}

// nextRecord steps over rows that have nothing in them.
func nextRecord(reader *csv.Reader) ([]string, error) {
	for {
		if record, err := reader.Read(); err != nil || strings.TrimSpace(strings.Join(record, "")) != "" {
			return record, err
		}
	}
}
