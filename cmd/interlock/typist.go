package main

import (
	"io"

	"interlock/internal/base/terminal"
	"interlock/shared/client"
)

// typist prints a reply as it is written.
type typist struct {
	host
	// typed is set while a line of the reply is open.
	typed bool
}

// see cannot unprint what is taken back, so it says so.
func (t *typist) see(event client.StreamEvent) {
	if event.Type == client.Text {
		t.typed = true
		_, _ = io.WriteString(t.stdout, terminal.Escape(event.Delta)) // There is nowhere to report a broken terminal.
	} else if t.endLine() && !event.Aside {
		terminal.Printf(t.stderr, "(The text above is taken back.)")
	}
}

// endLine reports whether there was one to end.
func (t *typist) endLine() (typed bool) {
	typed, t.typed = t.typed, false
	if typed {
		terminal.Printf(t.stdout, "")
	}
	return typed
}
