package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"interlock/internal/base/strict"
	"interlock/shared/fault"
)

// JSON decodes text that starts at a line of a file. It refuses a repeated field, and one that T lacks.
func JSON[T any](name string, line int, text string, into *T) error {
	err := strict.Decode([]byte(text), into)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		line += strings.Count(strings.TrimRight(text[:syntax.Offset], "\n"), "\n")
	}
	return fmt.Errorf("%s:%d: %s", name, line, fault.From(err).Message)
}
