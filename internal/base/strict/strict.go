// Package strict decodes JSON that comes from outside.
package strict

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/shared/fault"
)

// Decode is json.Unmarshal without the guesswork: it refuses unknown, repeated
// and wrongly cased fields, invalid UTF-8 and trailing data, and names the cause.
func Decode(data []byte, into any) error {
	err := json.Unmarshal(data, into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fault.New(fault.Validation, fault.CodeMalformedJSON, "malformed JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok || semantic.JSONPointer == "" {
		return fault.New(fault.Validation, fault.CodeMalformedJSON, "expected a JSON object")
	}
	field := strings.ReplaceAll(string(semantic.JSONPointer[1:]), "/", ".")
	if errors.Is(err, json.ErrUnknownName) {
		return fault.New(fault.Validation, fault.CodeUnknownField, "unknown field %.80q", field)
	}
	if cause, named := errors.AsType[*fault.Error](err); named {
		return fault.New(fault.Validation, cause.Code, "field %.80q %s", field, cause.Message)
	}
	return fault.New(fault.Validation, fault.CodeInvalidField, "field %.80q must be of type %s", field, semantic.GoType)
}
