// Package queue is the port to the turn function's queue, and its messages.
package queue

import (
	"context"
	"encoding/json"
	"reflect"

	"interlock/internal/base/strict"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// Queue delivers at least once, in any order.
type Queue interface {
	// Wake asks for a run to be looked at. A wake-up too many does no harm.
	Wake(ctx context.Context, runID string) error
	// DeadLetter sets aside a message that can never be handled, with the cause.
	DeadLetter(ctx context.Context, body string, cause *fault.Error) error
}

// Message is a request from a producer, or a wake-up.
type Message struct {
	run.Request
	Wake string `json:"wake"`
}

// Parse decodes a message's body.
func Parse(body string) (Message, error) {
	var message Message
	if err := strict.Decode([]byte(body), &message); err != nil {
		return Message{}, err
	}
	if field := reservedField(message.Request); field != "" {
		return Message{}, fault.New(fault.Validation, fault.CodeUnknownField, "unknown field %q", field)
	}
	if message.Wake != "" && (!reflect.ValueOf(message.Body).IsZero() || message.RequestID != "") {
		return Message{}, fault.New(fault.Validation, fault.CodeInvalidField, `a message with "wake" cannot also hold a request`)
	}
	return message, nil
}

// reservedField names a field that a request has, and that only the harness may set. It is empty if there is none.
func reservedField(r run.Request) string {
	switch {
	case r.Order != nil:
		return "order"
	case r.Delegation != nil:
		return "delegation"
	case r.Files != nil:
		return "files"
	case r.Mode != "":
		return "mode"
	case r.Password != "":
		return "password"
	default:
		return ""
	}
}

// WakeUp returns the body of a wake-up.
func WakeUp(runID string) string {
	body, _ := json.Marshal(map[string]string{"wake": runID}) // Strings always encode.
	return string(body)
}

// FirstSender is the message attribute in which a redriven message keeps the IAM ID of whoever sent it first.
const FirstSender = "first_sender"
