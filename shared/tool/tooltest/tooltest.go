// Package tooltest holds checks for a tool's own tests.
package tooltest

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"interlock/shared/tool"
)

// Published fails if the contract.json at path differs from what the tools
// declare. With INTERLOCK_GENERATE set, as by `make generate`, it writes the file.
func Published(t *testing.T, path string, tools ...tool.Tool) {
	t.Helper()
	declared, err := tool.Publish(tools...)
	if err == nil && os.Getenv("INTERLOCK_GENERATE") != "" {
		err = os.WriteFile(path, declared, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	published, err := os.ReadFile(path)
	if diff := cmp.Diff(string(published), string(declared)); err != nil || diff != "" {
		t.Fatalf("%s is out of date; run make generate (error %v, -published +declared):\n%s", path, err, diff)
	}
}
