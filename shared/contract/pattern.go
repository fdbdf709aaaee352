package contract

import (
	"fmt"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
)

// matchTime bounds a pattern that backtracks. The first match to pass it ends the validation.
const matchTime = time.Second

// compilePattern prefers Go's engine, which is linear. It lacks the look-arounds and back-references of ECMAScript and Python.
func compilePattern(pattern string) (validator.Regexp, error) {
	if linear, err := regexp.Compile(pattern); err == nil {
		return linear, nil
	}
	var err error
	for _, dialect := range []regexp2.RegexOptions{regexp2.ECMAScript | regexp2.Unicode, regexp2.ECMAScript, regexp2.RE2} {
		var compiled *regexp2.Regexp
		compiled, err = regexp2.Compile(pattern, dialect)
		if err == nil {
			compiled.MatchTimeout = matchTime
			return backtracking{compiled}, nil
		}
	}
	return nil, err
}

type backtracking struct{ *regexp2.Regexp }

// slowMatch is a match that was given up.
type slowMatch struct{ pattern string }

func (m slowMatch) Error() string {
	return fmt.Sprintf("a string takes too long to match against %.200s", m.pattern)
}

// MatchString panics to reach validate, since it can return no error, and false would pass a "not".
func (b backtracking) MatchString(text string) bool {
	matched, err := b.Regexp.MatchString(text)
	if err != nil {
		panic(slowMatch{b.String()})
	}
	return matched
}

func validate(schema *validator.Schema, value any) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case slowMatch:
			err = cause
		default:
			panic(cause)
		}
	}()
	return explain(schema.Validate(value))
}
