package core_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/test/testkit"
)

var update = flag.Bool("update", false, "rewrite the output in testdata's scripts")

// A script in testdata is comments, and commands that each say what came of the machine's last action.
// Under a command, indented, is what followed: what reached a tool, the Ready that was stored, and the next action.
// driver.do has the commands. To rewrite the output, run this with -update, and read the diff.
func TestEachScriptGivesItsOutput(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("there are no scripts (%v)", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			want := strings.ReplaceAll(string(testkit.Read(t, path)), "\r\n", "\n")
			got := play(t, want)
			if *update {
				testkit.Must(t, os.WriteFile(path, []byte(got), 0o600))
			} else if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
				t.Errorf("%s (-want +got):\n%s", path, diff)
			}
		})
	}
}

// play returns a script with its output made afresh.
func play(t *testing.T, script string) string {
	d := newDriver(t)
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, indent) {
			continue
		}
		line = strings.TrimSpace(line)
		d.out.WriteString(line + "\n")
		if line != "" && !strings.HasPrefix(line, "#") {
			command, argument, _ := strings.Cut(line, " ")
			d.do(command, argument)
		}
	}
	return d.out.String()
}
