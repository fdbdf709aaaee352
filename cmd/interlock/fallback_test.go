package main

import (
	"bytes"
	"sync/atomic"
	"testing"

	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

func TestTheGateWantsTheFallbackAttestedToo(t *testing.T) {
	t.Parallel()
	const fallback = "us.amazon.nova-pro-v1:0"
	dir, edit := folder(t)
	model, fallbackRefunds := Start(t), atomic.Bool{}
	model.Respond(func(request Request) Response {
		switch {
		case bytes.Contains(request.ToolConfig, []byte(`"verdict"`)):
			return Call(Use("verdict", `{"why":"Its tone.","holds":true}`))
		case request.Step() == 0 && (request.Model != fallback || fallbackRefunds.Load()):
			return Call(rig.Refund("pi_chair", 24000))
		default:
			return Say("Done.")
		}
	})
	live := func(code int, fragments ...string) {
		t.Helper()
		interlockWith(t, dir, []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + model.URL}, words("eval support --model bedrock"), code, fragments...)
	}
	edit("agent.yaml", "pass_mark: 0.9", "pass_mark: 0.9\n  repeats: 1")
	live(0, "Attested")

	edit("agent.yaml", "prompt_version:", "fallback_model: "+fallback+"\nprompt_version:")
	interlock(t, dir, words("gate"), 1, "changed since it was attested: fallback model")
	live(1, "FAIL chair #1 on the fallback", "Not attested: on its fallback model, pass^1 was 0")
	interlock(t, dir, words("gate"), 1, "fallback model")
	fallbackRefunds.Store(true)
	live(0, "The fallback is "+fallback, "Attested")
	interlock(t, dir, words("gate"), 0, ": attested")

	edit("agent.yaml", fallback, "openai.gpt-oss-120b-1:0")
	interlock(t, dir, words("gate"), 1, "changed since it was attested: fallback model")
}
