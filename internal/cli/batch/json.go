package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/shared/contract"
)

// jsonFile is records one after another, lists of them, or an API's pages of them. Zendesk names the first kind .json too.
type jsonFile struct {
	text string
	rows []row
	// line is that of the offset counted, which only moves on.
	line, counted int
}

func jsonRows(text string) ([]row, error) {
	f := &jsonFile{text: text, line: 1}
	err := f.each(decoderOf(text), 0, f.addTop)
	return f.rows, err
}

// decoderOf allows half of a surrogate pair, which is what a tracker leaves when it cuts a title short.
func decoderOf(text string) *jsontext.Decoder {
	return jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true))
}

func (f *jsonFile) lineAt(offset int) int {
	offset = min(max(offset, f.counted), len(strings.TrimRight(f.text, "\n")))
	f.line, f.counted = f.line+strings.Count(f.text[f.counted:offset], "\n"), offset
	return f.line
}

// each visits values to the end of the text, list or object that a decoder is in. The decoder began at the offset base.
func (f *jsonFile) each(decoder *jsontext.Decoder, base int, visit func(value string, offset int) error) error {
	for decoder.StackDepth() == 0 || (decoder.PeekKind() != ']' && decoder.PeekKind() != '}') {
		value, err := decoder.ReadValue()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return fmt.Errorf("%d: malformed JSON: %w", f.lineAt(base+int(syntax.ByteOffset)), syntax.Err)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		end := base + int(decoder.InputOffset())
		if err := visit(f.text[end-len(value):end], end-len(value)); err != nil {
			return err
		}
	}
	return nil
}

// within visits a list's items, or an object's names and values in turn.
func (f *jsonFile) within(value string, offset int, visit func(value string, offset int) error) error {
	decoder := decoderOf(value)
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	return f.each(decoder, offset, visit)
}

func (f *jsonFile) addTop(value string, offset int) error {
	if value[0] == '[' {
		return f.within(value, offset, f.add)
	}
	list := listIn(contract.Fields([]byte(value)))
	if list == "" {
		return f.add(value, offset)
	}
	var before string
	return f.within(value, offset, func(member string, offset int) error {
		name := contract.Text([]byte(before))
		before = member
		if name != list || member[0] != '[' {
			return nil
		}
		return f.within(member, offset, f.add)
	})
}

// listIn returns the field of a page that holds its records, or "" if the object is itself a record.
func listIn(fields map[string]json.RawMessage) string {
	var lists []string
	for name, value := range fields {
		if slices.Contains(slices.Concat(titleKeys(), bodyKeys()), keyOf(name)) {
			return ""
		}
		if value[0] == '[' && slices.Contains([]string{"issues", "tickets", "results", "reports", "items", "records", "data"}, keyOf(name)) {
			lists = append(lists, name)
		}
	}
	if len(lists) != 1 {
		return ""
	}
	return lists[0]
}

func (f *jsonFile) add(value string, offset int) error {
	r, fields := row{line: f.lineAt(offset)}, contract.Fields([]byte(value))
	if value[0] == '"' {
		fields = map[string]json.RawMessage{"text": []byte(value)}
	}
	if fields == nil {
		return fmt.Errorf("%d: a request must be a string or an object", r.line)
	}
	for _, holder := range []string{"helpdesk_ticket", "ticket", "fields"} { // Freshdesk's, Zendesk's and Jira's.
		if inner := contract.Fields(fields[holder]); inner != nil {
			delete(fields, holder)
			maps.Copy(inner, fields)
			fields = inner
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		r.fields = append(r.fields, field{name, keyOf(name), textOf(fields[name])})
	}
	f.rows = append(f.rows, r)
	return nil
}

func textOf(value json.RawMessage) string {
	var document richText
	switch {
	case string(value) == "null":
		return ""
	case value[0] == '{' && json.Unmarshal(value, &document) == nil && document.Type == "doc":
		var text strings.Builder
		document.write(&text)
		return text.String()
	default:
		return contract.Text(value)
	}
}

// richText is a node of the Atlassian Document Format, in which Jira Cloud gives a description.
type richText struct {
	Type, Text string
	Attrs      struct{ Text, URL string }
	Content    []richText
}

func (node richText) write(text *strings.Builder) {
	text.WriteString(node.Text + node.Attrs.Text + node.Attrs.URL)
	for _, child := range node.Content {
		child.write(text)
	}
	if slices.Contains([]string{"paragraph", "heading", "codeBlock", "hardBreak", "taskItem", "blockCard"}, node.Type) {
		text.WriteString("\n")
	}
}
