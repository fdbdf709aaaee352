package batch

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxPreamble is how many rows can be above the header, such as a title and a date.
const maxPreamble = 10

// delimiterHint is the first line that tells Excel the delimiter.
var delimiterHint = regexp.MustCompile(`^"?(?i:sep)=."?\n`)

// records reads a table's rows, and steps over those that have nothing in them.
type records struct {
	// rest is the text that the reader began at, after so many lines.
	rest      string
	lines     int
	delimiter rune
	reader    *csv.Reader
}

func recordsOf(text string, delimiter rune) *records {
	r := &records{rest: text, delimiter: delimiter}
	r.restart(0)
	return r
}

func (r *records) restart(offset int64) {
	r.rest, r.lines = r.rest[offset:], r.lines+strings.Count(r.rest[:offset], "\n")
	r.reader = csv.NewReader(strings.NewReader(r.rest))
	r.reader.Comma, r.reader.FieldsPerRecord, r.reader.TrimLeadingSpace = r.delimiter, -1, r.delimiter != '\t'
}

func (r *records) next() (cells []string, line int, err error) {
	for strings.TrimSpace(strings.Join(cells, "")) == "" {
		start := r.reader.InputOffset()
		cells, err = r.reader.Read()
		if errors.Is(err, csv.ErrBareQuote) { // As in 5" screen. Only this row is read loosely, or an unclosed quote could swallow others.
			r.restart(start)
			r.reader.LazyQuotes = true
			cells, err = r.reader.Read()
			r.reader.LazyQuotes = false
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, 0, fmt.Errorf("%d: %w", r.lines+syntax.Line, syntax.Err)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	line, _ = r.reader.FieldPos(0)
	return cells, r.lines + line, nil
}

// header is a row that may name the columns.
type header struct {
	row
	delimiter rune
	// above is how many rows come before it.
	above int
}

// rank is 0 for a row that names no text. One name alone may be only a title, and a row of several may be only a report.
func (h header) rank(options Options) int {
	texts := slices.Concat(titleKeys(), bodyKeys())
	for _, name := range options.Fields {
		texts = append(texts, keyOf(name))
	}
	if len(h.among(texts)) == 0 {
		return 0
	}
	return min(2, len(slices.DeleteFunc(h.names(), func(name string) bool { return name == "" })))
}

// findHeader returns the first of the best-ranked rows under any delimiter, or else the first row.
func findHeader(text string, options Options) (best header) {
	best.delimiter = ','
	for _, delimiter := range ",;\t|" {
		table := recordsOf(text, delimiter)
		for above := range maxPreamble + 1 {
			cells, line, err := table.next()
			if err != nil {
				break
			}
			h := header{row: row{line: line}, delimiter: delimiter, above: above}
			for _, name := range cells {
				h.fields = append(h.fields, field{name: strings.TrimSpace(name), key: keyOf(name)})
			}
			if gain := h.rank(options) - best.rank(options); best.fields == nil || gain > 0 || (gain == 0 && above < best.above) {
				best = h
			}
		}
	}
	return best
}

func table(text string, options Options) (rows []row, notes []string, err error) {
	text = delimiterHint.ReplaceAllString(text, "\n")
	h := findHeader(text, options)
	if _, err := h.textKeys(options.Fields); err != nil && h.fields != nil && h.rank(options) == 0 {
		return nil, nil, fmt.Errorf("%d: the first row must name the columns: %w", h.line, err)
	}
	if h.above > 0 {
		notes = append(notes, fmt.Sprintf("Leaving out what is above line %d, which names the columns.", h.line))
	}
	for table := recordsOf(text, h.delimiter); ; {
		cells, line, err := table.next()
		switch {
		case errors.Is(err, io.EOF):
			return rows, notes, nil
		case err != nil:
			return nil, nil, err
		case line <= h.line:
			continue
		case h.repeatedIn(cells):
			notes = append(notes, fmt.Sprintf("Leaving out line %d, which names the columns again.", line))
			continue
		}
		r, err := h.rowOf(cells, line)
		if err != nil {
			return nil, nil, err
		}
		rows = append(rows, r)
	}
}

// repeatedIn finds the header of a second export that was joined to the first.
func (h header) repeatedIn(cells []string) bool {
	return len(cells) > 1 && slices.EqualFunc(h.fields, cells, func(f field, cell string) bool { return f.name == strings.Trim(cell, " \"\ufeff") })
}

// rowOf refuses a row of another length, which is how a delimiter or a line break outside quotes shows. Empty ends do not count.
func (h header) rowOf(cells []string, line int) (row, error) {
	shared := min(len(cells), len(h.fields))
	if strings.TrimSpace(strings.Join(cells[shared:], "")) != "" || slices.ContainsFunc(h.fields[shared:], func(f field) bool { return f.name != "" }) {
		return row{}, fmt.Errorf("%d: it has %d fields, and line %d names %d; put text that holds a %q or a line break in quotes",
			line, len(cells), h.line, len(h.fields), h.delimiter)
	}
	r := row{line: line, fields: slices.Clone(h.fields[:shared])}
	for i := range r.fields {
		r.fields[i].value = cells[i]
	}
	return r, nil
}
