package worker_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

func TestTheHarnessChecksWhatAToolAnswers(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{
		`{"status":"SUCCEEDED","output":{"n":"leaked"}}`: "invalid_tool_output",
		`{"status":"SUCCEEDED"}`:                         "invalid_tool_output",
		`{"status":"REJECTED"}`:                          "tool_unavailable",
		`{"status":"leaked"}`:                            "tool_unavailable",
		`leaked`:                                         "tool_unavailable",
	} {
		r := rig.New(t, rig.Config{Tools: []tool.Tool{echo()}, Files: rig.Support("[echo]", ""), Answer: answer})
		r.Model.Play(echoN(1))
		r.WantEnd(r.Run(rig.Request("a")), run.FinalAnswer, "")
		r.WantResults(want)
		if strings.Contains(r.Model.Last().Prose(), "leaked") {
			t.Errorf("%s reached the model", answer)
		}
	}
}

func TestReadsOfOneReplyRunTogether(t *testing.T) {
	t.Parallel()
	var arrived sync.WaitGroup
	arrived.Add(3)
	meet := rig.Tool(tool.Spec[struct{}, string]{
		Name: "meet", Version: 1, Purpose: "Returns once three calls are in progress.", Risk: contract.Read,
		Execute: func(context.Context, tool.Call, struct{}) (string, error) {
			arrived.Done()
			arrived.Wait()
			return "met", nil
		},
	})
	r := rig.New(t, rig.Config{Tools: []tool.Tool{meet}, Files: rig.Support("[meet]", "")})
	r.Model.Play(Call(Use("meet", "{}"), Use("meet", "{}"), Use("meet", "{}")))
	r.Run(rig.Request("a"))
	r.WantResults("met", "met", "met")
}
