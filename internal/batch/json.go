package batch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/strict"
)

func jsonLines(text string) (rows []row, err error) {
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		r, err := jsonRow(i+1, []byte(line))
		if err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

func jsonList(text string) (rows []row, err error) {
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return nil, errors.New("1: a .json file must be one list; name a file of one record to a line .jsonl")
	}
	line, counted := 1, int64(0)
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		start := decoder.InputOffset() - int64(len(value))
		if line, counted = line+strings.Count(text[counted:start], "\n"), start; err != nil {
			return nil, fmt.Errorf("%d: after this, %w", line, err)
		}
		r, err := jsonRow(line, value)
		if err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	if _, err := decoder.ReadToken(); err != nil || strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		return nil, fmt.Errorf("%d: there is more after the end of the list", line)
	}
	return rows, nil
}

func jsonRow(line int, value []byte) (r row, err error) {
	r = row{line: line, fields: map[string]string{}}
	var fields map[string]json.RawMessage
	if value = bytes.TrimSpace(value); value[0] == '"' {
		value = slices.Concat([]byte(`{"text":`), value, []byte("}"))
	}
	if err := strict.Decode(value, &fields); err != nil {
		return r, fmt.Errorf("%d: %s", line, fault.From(err).Message)
	}
	for name, field := range fields {
		if string(field) == "null" {
			field = nil
		}
		err = cmp.Or(err, r.set(name, contract.Text(field)))
	}
	return r, err
}
