package worker_test

import (
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

const guarded = "guardrail: {id: abc123, version: 2}\n"

func blocksNothing(string) (blocked, down bool) { return false, false }

func TestAResultThatAGuardrailMasksIsSentMasked(t *testing.T) {
	t.Parallel()
	r := echoing(t, guarded)
	r.Model.Guard(blocksNothing)
	r.Model.MaskAddress("ElmElm")
	request := inConversation("a")
	r.Model.Play(Call(Use("echo", `{"text":"Elm","times":2,"n":7}`)), Call(Use("fetch_result", `{"result_id":"`+request.RunID()+`/1/1","offset":0}`)))
	view := r.Run(request)
	r.WantEnd(view, run.FinalAnswer, "")
	for step := 1; step <= 2; step++ {
		if result := r.Model.Requests()[step].Results()[0]; !strings.Contains(result, Mask) || !strings.Contains(result, ":7") {
			t.Errorf("the model was sent %s", result)
		}
	}
	r.Run(inConversation("b"))
	r.Replay(view.ID)
	wantNone(t, "a prompt", testkit.Encode(t, r.Model.Requests()), "ElmElm")
}

func TestAReplyThatAGuardrailOnlyMasksStands(t *testing.T) {
	t.Parallel()
	r := echoing(t, guarded)
	r.Model.Guard(blocksNothing)
	cutShort := Say("We are at").Guarded("ANONYMIZED")
	cutShort.Usage = map[string]int{"inputTokens": 100, "outputTokens": 8192}
	r.Model.Play(echoN(1).Guarded("ANONYMIZED"), cutShort, Say("We are at "+Mask).Guarded("ANONYMIZED"))
	if view := r.Run(rig.Request("a")); view.Reason != run.FinalAnswer || !strings.Contains(string(view.Output), Mask) || view.Usage.Steps != 3 {
		t.Errorf("the run is %+v", view)
	}
	for key, actions := range map[string][]string{"b": {"ANONYMIZED", "BLOCKED"}, "c": {"NONE"}, "d": nil} {
		r.Model.Play(Say("Blocked.").Guarded(actions...))
		r.WantEnd(r.Run(rig.Request(key)), run.Refused, "guardrail_intervened")
	}
}

func TestALongResultIsSentInPiecesThatAGuardrailTakes(t *testing.T) {
	t.Parallel()
	r := echoing(t, guarded)
	r.Model.Guard(blocksNothing)
	r.Model.Play(Call(Use("echo", `{"text":"\"","times":15000}`)))
	r.WantEnd(r.Run(rig.Request("a")), run.FinalAnswer, "")
	r.WantResults(`"more"`)
}
