package worker_test

import (
	"fmt"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

// reads makes a run of n read steps, each with a result of 1 KB.
func reads(t testing.TB, request run.Request, n int) *rig.Rig {
	r := echoing(t, "bounds: {steps: 1000}")
	r.Model.Respond(func(request Request) Response {
		if request.Step() == n {
			return Say("Done.")
		}
		return Call(Use("echo", fmt.Sprintf(`{"text":"%08d","times":128}`, request.Step())))
	})
	r.WantEnd(r.Run(request), run.FinalAnswer, "")
	return r
}

func TestStorageGrowsLinearly(t *testing.T) {
	t.Parallel()
	for name, request := range map[string]run.Request{"alone": rig.Request("a"), "in a conversation": inConversation("a")} {
		t.Run(name, func(t *testing.T) {
			commits, written, stored := reads(t, request, 100).Runs.Totals()
			_, writtenByHalf, _ := reads(t, request, 50).Runs.Totals()
			t.Logf("100 read steps: %d commits, %d bytes stored, %d bytes written (%d by 50 steps)", commits, stored, written, writtenByHalf)
			if commits > 215 || stored > 400_000 || stored < 100*1024 || float64(written) > 2.05*float64(writtenByHalf) {
				t.Error("want at most 215 commits and 400 KB, growing linearly")
			}
		})
	}
}
