package run

import (
	"encoding/json"

	"interlock/internal/base/redact"
	"interlock/shared/contract"
)

// FillPassword puts the request's password in the argument that takes one, if that has the mark of a secret.
func (r Request) FillPassword(tool contract.Contract, arguments json.RawMessage) json.RawMessage {
	if r.Password == "" {
		return arguments
	}
	return withValue(arguments, r.Password, func(name, value string) bool {
		return name != "" && name == tool.PasswordField() && value == redact.Removed
	})
}

// HidePassword takes it out again, for arguments that a person is shown.
func (r Request) HidePassword(arguments json.RawMessage) json.RawMessage {
	if r.Password == "" {
		return arguments
	}
	return withValue(arguments, redact.Removed, func(_, value string) bool { return value == r.Password })
}

// withValue gives a new value to each argument that passes a test.
func withValue(arguments json.RawMessage, value string, test func(name, value string) bool) json.RawMessage {
	fields := contract.Fields(arguments)
	for name, old := range fields {
		if test(name, contract.Text(old)) {
			fields[name], _ = json.Marshal(value) // Strings always encode.
			arguments, _ = json.Marshal(fields)   // It has been JSON before.
		}
	}
	return arguments
}
