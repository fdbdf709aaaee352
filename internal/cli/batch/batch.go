// Package batch reads a file of many requests, such as bug reports.
package batch

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MaxBytes bounds a file.
const MaxBytes = 64 << 20

// Item is one request. Its ID is the file's, or else its position from 1.
type Item struct {
	ID   string
	Line int
	Text string
}

// Options say what a file does not.
type Options struct {
	// Fields are the columns that make the text. With none, they are the title and the body, by their usual names.
	Fields []string
	// IDField is the column of IDs, if it is not to be found by its name.
	IDField string
	// Split is how a text file with no separators is divided: "lines", "paragraphs" or "none".
	Split string
}

// named returns the columns that the options name.
func (o Options) named() []string {
	if o.IDField == "" {
		return o.Fields
	}
	return append(slices.Clone(o.Fields), o.IDField)
}

var separator = regexp.MustCompile(`^\s*(-{3,}|—+)\s*$`)

// Read goes by the file's extension. Its notes tell the user what it chose or left out. A mistake is reported as "file:line: cause".
func Read(name, text string, options Options) (items []Item, notes []string, err error) {
	var rows []row
	switch strings.ToLower(path.Ext(name)) {
	case ".json", ".jsonl", ".ndjson":
		rows, err = jsonRows(text)
	case ".csv", ".tsv":
		rows, notes, err = table(text, options)
	default:
		items, err = prose(text, options.Split)
	}
	if err == nil && rows != nil {
		var more []string
		items, more, err = fromRows(rows, options)
		notes = append(notes, more...)
	}
	if err == nil {
		err = number(items)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s:%w", name, err)
	}
	return items, notes, nil
}

func number(items []Item) error {
	if len(items) == 0 {
		return errors.New("1: there is nothing in it to send")
	}
	lines := map[string]int{}
	for i := range items {
		item := &items[i]
		item.ID, item.Text = cmp.Or(strings.TrimSpace(item.ID), strconv.Itoa(i+1)), strings.TrimSpace(item.Text)
		if first, taken := lines[item.ID]; taken {
			return fmt.Errorf("%d: the ID %.80q is also that of line %d; name another field with --id-field", item.Line, item.ID, first)
		}
		lines[item.ID] = item.Line
	}
	return nil
}

func prose(text, split string) (items []Item, err error) {
	lines := strings.Split(text, "\n")
	if split == "" && !slices.ContainsFunc(lines, separator.MatchString) && strings.Contains(strings.TrimSpace(text), "\n") {
		return nil, errors.New("1: there is no telling where one request ends; put a line of --- between them, or give --split lines, paragraphs or none")
	}
	start := 0
	for i := 0; i <= len(lines); i++ {
		divides := i == len(lines) || (split == "" && separator.MatchString(lines[i])) || (split == "paragraphs" && strings.TrimSpace(lines[i]) == "")
		if !divides && split != "lines" {
			continue
		}
		end := i
		if !divides {
			end++
		}
		if first := slices.IndexFunc(lines[start:end], func(line string) bool { return strings.TrimSpace(line) != "" }); first >= 0 {
			items = append(items, Item{Line: start + first + 1, Text: strings.Join(lines[start:end], "\n")})
		}
		start = i + 1
	}
	return items, nil
}
