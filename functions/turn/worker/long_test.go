//go:build prove

package worker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

func TestA500TurnConversationStaysBounded(t *testing.T) {
	t.Parallel()
	for name, summary := range map[string]Response{"summarized": Say(strings.Repeat("Much was said. ", 100)), "with no summary to be had": Fail(400, "ValidationException")} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t, rig.Config{Files: rig.Support("[refund_payment]", "")})
			var largest, reads [5]int
			const turns = 500
			turn := 0
			summarizing(r, summary, func(request Request) Response {
				largest[turn/100] = max(largest[turn/100], len(request.Prose()))
				if turn%3 == 0 && request.Results() == nil {
					return Call(rig.Refund("pi_missing", 1000+turn))
				}
				return Say(map[bool]string{true: "Done.", false: placeholder.FindString(request.Prose())}[turn < turns-1])
			})
			var last run.View
			for turn = range turns {
				request, before := inConversation(fmt.Sprintf("%03d", turn)), r.Runs.Reads()
				if turn == 0 {
					request.Input += " from " + plantedEmail
				}
				last = r.Run(request)
				r.WantEnd(last, run.FinalAnswer, "")
				reads[turn/100] = max(reads[turn/100], r.Runs.Reads()-before)
			}
			t.Logf("by hundreds of turns, the largest prompt was %v bytes, and the most reads in a turn %v", largest, reads)
			if float64(slices.Max(largest[2:])) > 1.05*float64(largest[1]) || slices.Max(reads[2:]) > reads[1]+2 || reads[1] > 400 {
				t.Error("want neither to grow after the second hundred")
			}
			wantPrompt(t, r, "Request 000", 1)
			if !strings.Contains(string(last.Output), plantedEmail) {
				t.Errorf("the first turn's placeholder gave %s", last.Output)
			}
		})
	}
}
