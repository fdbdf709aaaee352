package review

import (
	"io"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/run"
)

// Actions prints what became of each write that a run asked for. It says so if there was none, since a model can claim one that it never tried.
func Actions(w io.Writer, prefix string, view run.View) {
	for _, action := range view.Actions {
		// A summary can quote an argument, and must not pass for a second line.
		terminal.Printf(w, "%s%s: %s", prefix, action.Status, strings.Join(strings.Fields(action.Summary), " "))
	}
	if len(view.Actions)+len(view.Effects) == 0 && view.Status == run.Done && view.Removed == "" {
		terminal.Printf(w, "%snone: no write was asked for.", prefix)
	}
}
