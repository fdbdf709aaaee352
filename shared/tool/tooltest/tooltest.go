// Package tooltest holds the checks for a tool's own tests. Each finds its function
// from the folder that the test is in, and builds it as a local runtime would.
package tooltest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/local/project"
	"interlock/internal/prove/crashtest"
	"interlock/internal/prove/suite"
	"interlock/internal/prove/workbench"
	"interlock/shared/tool"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Published fails if the function's contract.json is not what its wiring declares.
func Published(t *testing.T, wiring tool.Wiring) {
	t.Helper()
	declared, err := wiring.Publish()
	must(t, err)
	checkout, function := locate(t)
	published, err := os.ReadFile(filepath.Join(checkout.Root, "functions", function, "contract.json"))
	if diff := cmp.Diff(strings.ReplaceAll(string(published), "\r\n", "\n"), string(declared)); err != nil || diff != "" {
		t.Fatalf("contract.json is out of date; run make generate (error %v, -published +declared):\n%s", err, diff)
	}
}

// Suite runs the contract suite on each of the function's tools.
func Suite(t *testing.T) {
	t.Parallel()
	for _, result := range suite.Run(t.Context(), subjects(t)...) {
		t.Run(result.Tool+"/"+result.Check, func(t *testing.T) { must(t, result.Err) })
	}
}

// Crash runs the crash test on each of the function's writes.
func Crash(t *testing.T) {
	t.Parallel()
	for _, subject := range subjects(t) {
		t.Run(subject.Tool.Name, func(t *testing.T) {
			if !subject.Tool.Writes() {
				t.Fatal("a read has no effect to count")
			}
			report, err := crashtest.Run(t.Context(), subject)
			must(t, err)
			trials, asked, failed := report.Totals()
			t.Logf("%d trials; a person was asked in %d", trials, asked)
			if failed > 0 {
				report.Print(t.Output())
				t.Fail()
			}
		})
	}
}

func locate(t *testing.T) (checkout project.Project, function string) {
	checkout, err := project.Find(".", os.Environ())
	must(t, err)
	must(t, checkout.RequireCheckout())
	dir, err := os.Getwd()
	must(t, err)
	inside, err := filepath.Rel(filepath.Join(checkout.Root, "functions"), dir)
	must(t, err)
	function, _, _ = strings.Cut(filepath.ToSlash(inside), "/")
	return checkout, function
}

func subjects(t *testing.T) []workbench.Subject {
	checkout, function := locate(t)
	// go test caches a pass until a file that the test has touched changes, and it cannot see what a build touches.
	must(t, filepath.WalkDir(filepath.Join(checkout.Root, "functions", function), func(_ string, _ fs.DirEntry, err error) error { return err }))
	found, err := workbench.Subjects(t.Context(), project.Builder{Project: checkout, Dir: t.TempDir()}, function)
	must(t, err)
	return found
}
