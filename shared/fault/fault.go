// Package fault is the one coded error type. Packages raise it; only an edge
// (the API, the SQS handler, the CLI) renders it.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Category says what kind of remedy an error needs.
type Category string

// The categories are a closed set. Codes are open, and more may be added.
const (
	Usage          Category = "usage"
	Validation     Category = "validation"
	NotFound       Category = "not_found"
	Conflict       Category = "conflict"
	Infrastructure Category = "infrastructure"
	Internal       Category = "internal"
)

// Error is safe to show to the caller.
type Error struct {
	Category Category `json:"category"`
	Code     string   `json:"code"`
	Message  string   `json:"message"`
	// RetryAfter is set if the same request will be refused for this long.
	RetryAfter time.Duration `json:"-"`
	// HTTPStatus is set on an error that a client was answered with.
	HTTPStatus int `json:"-"`
}

// New formats an Error.
func New(category Category, code, format string, args ...any) *Error {
	return &Error{Category: category, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// From finds the Error in err's chain. An error without one came from a
// dependency, and its text is withheld because nobody vetted it for callers.
func From(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	return New(Infrastructure, "unavailable", "a dependency failed; try again")
}

// Transient reports whether err is one that trying again may cure.
func Transient(err error) bool { return err != nil && From(err).Category == Infrastructure }

// Is reports whether err has a code.
func Is(err error, code string) bool { return err != nil && From(err).Code == code }
