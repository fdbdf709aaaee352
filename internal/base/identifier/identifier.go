// Package identifier reads the names that programs give to fields, constants and errors.
package identifier

import (
	"strings"

	"interlock/internal/base/pattern"
)

// hump is where a word ends in camel case. After a digit only a whole word counts, so that B2B and 4K stay as they are.
var hump = pattern.Lazy(`([a-z]\d*)([A-Z])|(\d)([A-Z][a-z])`)

// Spoken spells a name, such as rate_limit or userRateLimitExceeded, as a sentence would, in lower case.
func Spoken(name string) string { return strings.Join(words(name), " ") }

// Snake spells a name in snake case.
func Snake(name string) string { return strings.Join(words(name), "_") }

func words(name string) []string {
	apart := strings.ToLower(hump().ReplaceAllString(name, "$1$3 $2$4"))
	return strings.FieldsFunc(apart, func(r rune) bool { return r == ' ' || r == '_' || r == '-' })
}
