package contract

import (
	"errors"
	"net/mail"
	"slices"
	"time"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
)

// checkedFormat returns the check for a schema's format, or nil. It is only for those that generators agree on,
// and gives way to a pattern, which says more exactly what was meant.
func checkedFormat(s *validator.Schema) *validator.Format {
	if s.Format == nil || s.Pattern != nil {
		return nil
	}
	switch name := s.Format.Name; name {
	case "uuid", "date", "uri", "ipv4", "ipv6":
		return s.Format
	case "email":
		return textFormat(name, isAddress)
	case "date-time": // Pydantic and zod write this and "time" for values with no offset too.
		return textFormat(name, isTime(time.RFC3339, "2006-01-02T15:04:05"))
	case "time":
		return textFormat(name, isTime("15:04:05Z07:00", time.TimeOnly, "15:04"))
	default:
		return nil
	}
}

func textFormat(name string, fits func(string) bool) *validator.Format {
	return &validator.Format{Name: name, Validate: func(value any) error {
		if text, isText := value.(string); isText && !fits(text) {
			return errors.New("it is no " + name)
		}
		return nil
	}}
}

// isAddress allows any script, as pydantic does.
func isAddress(text string) bool {
	parsed, err := mail.ParseAddress(text)
	return err == nil && parsed.Address == text
}

func isTime(layouts ...string) func(string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(layouts, func(layout string) bool {
			_, err := time.Parse(layout, text)
			return err == nil
		})
	}
}
