// Package terminal prints text that a user, a model or a tool may have written.
package terminal

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Printf prints a line in which control characters are shown, not obeyed.
func Printf(w io.Writer, format string, args ...any) {
	var line strings.Builder
	for _, r := range fmt.Sprintf(format, args...) {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, _ = fmt.Fprintln(w, line.String()) // There is nowhere to report a broken terminal.
}
