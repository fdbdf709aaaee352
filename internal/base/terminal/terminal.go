// Package terminal prints text that a user, a model or a tool may have written.
package terminal

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Escape has control characters shown, not obeyed. JSON stays the same JSON.
func Escape(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// Printf prints an escaped line.
func Printf(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, Escape(fmt.Sprintf(format, args...))) // There is nowhere to report a broken terminal.
}

// Labelled returns a Printf that puts a label in a column of some width, and prints only what is given.
func Labelled(w io.Writer, width int) func(label string, given bool, format string, args ...any) {
	return func(label string, given bool, format string, args ...any) {
		if given {
			Printf(w, "%-*s%s", width, label, fmt.Sprintf(format, args...))
		}
	}
}
