package terminal_test

import (
	"strings"
	"testing"

	"interlock/internal/base/terminal"
)

func TestControlCharactersAreShown(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	terminal.Printf(&out, "%s", "£5\n\x1b[2J\r\u009b\u202e")
	if want := "£5\n" + `\u001b[2J\u000d\u009b\u202e` + "\n"; out.String() != want {
		t.Fatalf("got %q, want %q", out.String(), want)
	}
}
