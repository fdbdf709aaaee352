package serve_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"interlock/internal/test/bank"
	"interlock/internal/test/testkit"
	"interlock/shared/tool"
	"interlock/shared/tool/serve"
)

func oneTool(env tool.Env) []tool.Tool { return bank.Tools(env)[:1] }

// TestMain makes this binary a tool function too, since a main can only be tried as a process.
func TestMain(m *testing.M) {
	switch os.Getenv("FUNCTION") {
	case "sound":
		serve.Function(oneTool)
	case "empty":
		serve.Function(func(tool.Env) []tool.Tool { return nil })
	default:
		m.Run()
	}
}

func contractOf(t *testing.T, function string) (string, error) {
	command := exec.CommandContext(t.Context(), os.Args[0], "contract")
	command.Env = testkit.Env("FUNCTION=" + function)
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestAFunctionPrintsItsContractOrWhyItHasNone(t *testing.T) {
	t.Parallel()
	want, err := tool.Wiring(oneTool).Publish()
	testkit.Must(t, err)
	if got, err := contractOf(t, "sound"); err != nil || got != string(want) {
		t.Errorf("error %v, and it printed:\n%s", err, got)
	}
	if got, err := contractOf(t, "empty"); err == nil || !strings.Contains(got, "publishes no tool") {
		t.Errorf("error %v, and it printed:\n%s", err, got)
	}
}
