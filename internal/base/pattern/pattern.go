// Package pattern compiles regular expressions when they are first needed, to keep a cold start short.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy is regexp.MustCompile, put off until the first call.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
