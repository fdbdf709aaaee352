package tooltest_test

import (
	"testing"

	"interlock/shared/tool"
	"interlock/shared/tool/tooltest"
)

// These checks go in a test in the tool's own folder, under functions/, where they find its contract, scenario and sandbox.
func Example() {
	var tools tool.Wiring // The function's, as it is given to serve.Function.

	// func TestTheTool(t *testing.T)
	_ = func(t *testing.T) {
		tooltest.Published(t, tools)
		t.Run("suite", tooltest.Suite)
		t.Run("crash", tooltest.Crash) // Only for writes.
	}
}
