//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"interlock/internal/test/clone"
)

func TestTheCommandLineWorksInAnEmptyFolderHoweverItWasInstalled(t *testing.T) {
	t.Parallel()
	c, platform, kept := clone.New(t), runtime.GOOS+"-"+runtime.GOARCH, t.TempDir()
	// The clone then goes, so that nothing can be read from it.
	c.Run(fmt.Sprintf(`make dist PLATFORMS=%s && mv dist/* %s && GOBIN=%[2]s go install ./cmd/interlock && rm -r ./*`, platform, kept), 0)
	for _, name := range []string{"interlock-" + platform, "interlock"} {
		for arguments, fragment := range map[string]string{"demo": "refunds of pi_kettle: 1", `run support "Refund my mug"`: "effect: SUCCEEDED"} {
			if output := c.Run(fmt.Sprintf("cd %s && PATH= %s %s", t.TempDir(), filepath.Join(kept, name), arguments), 0); !strings.Contains(output, fragment) {
				t.Errorf("%s %s said:\n%s", name, arguments, output)
			}
		}
	}
}
