package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// These types read a scalar as it was typed. YAML's own guesses would turn
// version 1.10 into 1.1 and 100.000 tokens into 100, and lose the line of a bad duration.
type (
	// Verbatim is text.
	Verbatim string
	// Whole is a whole number.
	Whole int
	// Duration is written as Go writes it, or as a number of days such as 90d.
	Duration time.Duration
)

// UnmarshalYAML reads the scalar.
func (v *Verbatim) UnmarshalYAML(node ast.Node) error {
	return Scalar(node, v, "a single value", func(text string) (Verbatim, error) { return Verbatim(text), nil })
}

// UnmarshalYAML reads the scalar.
func (w *Whole) UnmarshalYAML(node ast.Node) error {
	return Scalar(node, w, "a whole number", func(text string) (Whole, error) {
		n, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
		return Whole(n), err
	})
}

// UnmarshalYAML reads the scalar.
func (d *Duration) UnmarshalYAML(node ast.Node) error {
	return Scalar(node, d, "a duration such as 90s, 5m, 72h or 30d", ParseDuration)
}

// ParseDuration reads one.
func ParseDuration(text string) (Duration, error) {
	if days, inDays := strings.CutSuffix(text, "d"); inDays {
		n, err := strconv.ParseUint(days, 10, 16)
		return Duration(n) * Duration(24*time.Hour), err
	}
	parsed, err := time.ParseDuration(text)
	return Duration(parsed), err
}

func (d Duration) String() string { return time.Duration(d).String() }

// Scalar is the UnmarshalYAML of a type that parses its own text. A mistake says what was expected, at its line.
func Scalar[T any](node ast.Node, into *T, expected string, parse func(string) (T, error)) (err error) {
	token := node.GetToken()
	*into, err = parse(token.Value)
	if _, isScalar := node.(ast.ScalarNode); err != nil || !isScalar {
		return &yaml.SyntaxError{Token: token, Message: fmt.Sprintf("%q is not %s", node.String(), expected)}
	}
	return nil
}
