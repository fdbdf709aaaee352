package tooltest_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/test/bank"
	"interlock/internal/test/testkit"
	"interlock/shared/tool"
	"interlock/shared/tool/tooltest"
)

func oneTool(env tool.Env) []tool.Tool { return bank.Tools(env)[:1] }

// TestPublishedFailsOnlyAStaleContract runs itself in an app, because a test cannot watch its own failure.
func TestPublishedFailsOnlyAStaleContract(t *testing.T) {
	t.Parallel()
	if os.Getenv("IN_APP") != "" {
		tooltest.Published(t, oneTool)
		return
	}
	published, err := tool.Wiring(oneTool).Publish()
	testkit.Must(t, err)
	self, err := os.Executable()
	testkit.Must(t, err)
	for contract, want := range map[string]string{
		strings.ReplaceAll(string(published), "\n", "\r\n"):           "PASS",
		strings.Replace(string(published), "purpose", "intention", 1): "contract.json is out of date",
	} {
		app := t.TempDir()
		testkit.Must(t, os.CopyFS(app, fstest.MapFS{"go.mod": {}, "agents/agents.go": {}, "functions/tool-bank/contract.json": {Data: []byte(contract)}}))
		command := exec.CommandContext(t.Context(), self, "-test.run="+t.Name())
		command.Dir, command.Env = app+"/functions/tool-bank", testkit.Env("IN_APP=1")
		if output, _ := command.CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
}
