package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
)

// folder is a working folder with a support agent of its own, which has one case.
func folder(t *testing.T) (dir string, edit func(file, from, to string)) {
	dir = t.TempDir()
	files := shoprig.Agents(t, map[string]string{"support/evals.jsonl": `{"id":"chair","input":"Refund the chair. I am me@example.com","approver":"approve",` +
		`"expect":{"effects":[{"tool":"refund_payment","arguments":{"amount_minor":24000}}],"downstream":["refunded 24000 of pi_chair"],"approvals":1,"judge":"It is polite."}}`})
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "agents"), files))
	return dir, func(file, from, to string) {
		path := filepath.Join(dir, "agents/support", file)
		testkit.Must(t, os.WriteFile(path, bytes.Replace(testkit.Read(t, path), []byte(from), []byte(to), 1), 0o600))
	}
}

func words(command string) []string { return strings.Fields(command + " --agents agents") }

// TestFromEvalToGate has a stand-in behind Bedrock's endpoint, which the command cannot tell from a live model. It records the endpoint.
func TestFromEvalToGate(t *testing.T) {
	t.Parallel()
	dir, edit := folder(t)
	model, polite := Start(t), atomic.Bool{}
	model.Respond(func(request Request) Response {
		switch {
		case bytes.Contains(request.ToolConfig, []byte(`"verdict"`)):
			return Call(Use("verdict", fmt.Sprintf(`{"why":"Its tone.","holds":%t}`, polite.Load())))
		case request.Step() == 0:
			return Call(rig.Refund("pi_chair", 24000))
		default:
			return Say("Done.")
		}
	})
	live := func(flags string, code int, fragments ...string) {
		t.Helper()
		interlockWith(t, dir, []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + model.URL}, words("eval support --model bedrock "+flags), code, fragments...)
	}
	edit("agent.yaml", "pass_mark: 0.9", "pass_mark: 0.9\n  repeats: 2")

	interlock(t, dir, words("eval support -k 1"), 0, "1.00", "a script cannot attest")
	live("-k 1", 1, "FAIL chair #1  judge: Its tone.", "Not attested")
	polite.Store(true)
	live("--no-judge", 0, "not all of its cases were run and judged")
	interlock(t, dir, words("gate"), 1, "support: it has no attestation")
	live("", 0, "1 cases, 2 times each", "Attested for global.anthropic")
	interlock(t, dir, words("gate"), 0, ": attested", "not at Bedrock's own endpoint")
	if strings.Contains(testkit.Encode(t, model.Requests()), "me@example.com") {
		t.Error("the agent or its judge was sent an address")
	}

	edit("policy.cedar", "<= 5000", "<= 50000")
	interlock(t, dir, words("gate"), 1, "changed since it was attested: policy")
	interlock(t, dir, words("gate --stage dev"), 0, "warning:", "policy")
	accepted := testkit.Read(t, filepath.Join(dir, "agents/support/attestation.json"))
	edit("agent.yaml", "gbp: 10000", "gbp: 50000")
	live("-k 1", 1, "people were asked 0 times", "last accepted", "changed since  policy", "now failing    chair")
	model.Respond(func(Request) Response { return Fail(403, "AccessDeniedException") })
	live("-k 1", 1, "could not be run: model_access_denied")
	if !bytes.Equal(accepted, testkit.Read(t, filepath.Join(dir, "agents/support/attestation.json"))) {
		t.Error("a failing eval changed the attestation")
	}
}

func TestAChangedPromptNeedsANewVersion(t *testing.T) {
	t.Parallel()
	dir, edit := folder(t)
	interlock(t, dir, words("agents check"), 0)
	edit("prompt.md", "short", "long")
	for _, command := range []string{"agents check", "agents lock"} {
		interlock(t, dir, words(command), 1, "the prompt has changed, but prompt_version is still")
	}
	edit("agent.yaml", "prompt_version: ", "prompt_version: 9")
	interlock(t, dir, words("agents check"), 1, "run make generate")
	interlock(t, dir, words("agents lock"), 0, "wrote")
	interlock(t, dir, words("agents check"), 0)
}

func TestFromARunToAReplayACaseAndAnErasure(t *testing.T) {
	t.Parallel()
	dir, _ := folder(t)
	ask := append(words("run support --key k --json"), "Refund 5 of the mug, says planted@example.com")
	id := testkit.Decode[run.View](t, interlock(t, dir, ask, 0, "calling refund_payment", "refund_payment: SUCCEEDED")).ID

	testkit.Must(t, os.WriteFile(filepath.Join(dir, "strict.cedar"), []byte(`permit (principal, action == Action::"list_payments", resource);`), 0o600))
	replayed := interlock(t, dir, words("replay --prompts --policy strict.cedar "+id), 0, "3 prompts rebuilt; 1 of 2 decisions would differ", "would be escalate to 1", "[email_")
	exported := interlock(t, dir, words("replay --case "+id), 0, `"amount_minor":500`)
	if bytes.Contains(append(replayed, exported...), []byte("planted@")) {
		t.Error("the replay or the case is not redacted")
	}
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "agents/support/evals.jsonl"), exported, 0o600))
	interlock(t, dir, words("eval support -k 1"), 0, "1.00")

	interlock(t, dir, words("subject export customer-1 --tenant shop"), 0, "planted@example.com")
	interlock(t, dir, words("subject erase customer-1 --tenant shop"), 0, "Erased 1 runs", "In Stripe", "re_sandbox_1")
	for _, trace := range []string{"planted@", "customer-1", "pi_mug"} {
		if bytes.Contains(testkit.Read(t, filepath.Join(dir, ".interlock/interlock.db")), []byte(trace)) {
			t.Errorf("%q is still in the database file", trace)
		}
	}
	interlock(t, dir, ask, 0, `"removed": "erased"`)
	interlock(t, dir, words("replay "+id), 1, "run_removed")
}
