package routes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func callOf(tool, arguments, conversation string) string {
	return fmt.Sprintf(`{"agent": "support", "tool": %q, "arguments": %s, "conversation_id": %q}`, tool, arguments, conversation)
}

func direct(t *testing.T, r *rig.Rig, key, body string, status int) run.View {
	t.Helper()
	return testkit.Decode[run.View](t, r.Want(rig.Customer(), "POST /v1/calls", key, body, status, ""))
}

func TestACallIsARunWithNoModel(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	r.Serve()
	first := direct(t, r, "a", callOf("refund_payment", refundOf("pi_mug", 100, "x"), ""), http.StatusOK)
	r.WantEnd(first, run.FinalAnswer, "")
	resent := direct(t, r, "a", callOf("refund_payment", `{"reason":"x","currency":"gbp","amount_minor":100,"payment_id":"pi_mug"}`, ""), http.StatusOK)
	replanned := direct(t, r, "b", callOf("refund_payment", refundOf("pi_mug", 100, "y"), ""), http.StatusOK)
	if testkit.Encode(t, resent) != testkit.Encode(t, first) || first.Actions[0].Status != "succeeded" || replanned.Actions[0].Status != "already_applied" ||
		first.Usage.Steps != 0 || first.Provenance.ModelID != "" || !strings.Contains(string(first.Output), `"refund_id":"re_sandbox_1"`) {
		t.Errorf("the runs are %+v, %+v and %+v", first, resent, replanned)
	}
	r.Want(rig.Customer(), "POST /v1/calls", "a", callOf("refund_payment", refundOf("pi_mug", 200, "x"), ""), http.StatusConflict, "idempotency_conflict")
	r.Want(rig.Customer(), "POST /v1/runs", "a", `{"agent": "support", "input": "Hello"}`, http.StatusConflict, "idempotency_conflict")
	r.WantRefunds(1, 1)
}

func TestABadCallIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	files := rig.Support("[list_payments]", "sub_agents: {helper: {purpose: Helps., tools: [list_payments]}}")
	files["support/helper.md"] = "Help."
	r := rig.New(t, rig.Config{Files: files})
	for body, code := range map[string]string{
		`{"agent": "support"}`:                                                                 "missing_field",
		`{"agent": "nobody", "tool": "list_payments"}`:                                         "unknown_agent",
		callOf("refund_payment", "{}", ""):                                                     "unknown_tool",
		callOf("undo_refund_payment", "{}", ""):                                                "unknown_tool",
		callOf("delegate_to_helper", "{}", ""):                                                 "unknown_tool",
		callOf("list_payments", "[]", ""):                                                      "invalid_field",
		callOf("list_payments", `{"a": 1, "a": 2}`, ""):                                        "malformed_json",
		`{"agent": "support", "tool": "list_payments", "undoes": "eff_1"}`:                     "unknown_field",
		callOf("list_payments", `{"a": "`+strings.Repeat("x", 600_000)+`"}`, ""):               "too_large",
		callOf("list_payments", strings.Repeat(`{"a":`, 500)+"1"+strings.Repeat("}", 500), ""): "too_large",
	} {
		if answer := r.Call(rig.Customer(), "POST /v1/calls", "a", body); !strings.Contains(answer.Body.String(), `"code":"`+code) {
			t.Errorf("%.100s gave %d %s", body, answer.Code, answer.Body)
		}
	}
	r.Want(rig.Customer(), "POST /v1/calls", "", callOf("list_payments", "{}", ""), http.StatusBadRequest, "missing_idempotency_key")
	if contents := r.Runs.Contents(); strings.Contains(contents, "run_") {
		t.Errorf("the table has %.300s", contents)
	}
}

func TestASecretInACallIsNeitherStoredNorSent(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Secrets: []string{"hunter2-hunter2"}})
	r.Serve()
	direct(t, r, "a", callOf("refund_payment", refundOf("pi_mug", 100, "I typed hunter2-hunter2 there"), ""), http.StatusOK)
	if kept := r.Runs.Contents() + r.Ledger.Contents() + r.Bank.Refunds()[0].Reason; strings.Contains(kept, "hunter2") {
		t.Errorf("the secret is in %.2000s", kept)
	}
}

func TestInAConversationACallIsNoMessageAndHasNoUsersWords(t *testing.T) {
	t.Parallel()
	files := rig.Support("[refund_payment, list_payments]", "")
	files["support/policy.cedar"] = `permit (principal, action == Action::"list_payments", resource);
		permit (principal, action == Action::"refund_payment", resource) when { context.origin.payment_id.user };`
	r := rig.New(t, rig.Config{Files: files})
	say := func(key, input string) {
		request := rig.Request(key)
		request.Input, request.ConversationID = input, "c"
		r.Model.Play(Say("Noted."))
		r.Send(request)
		testkit.Eventually(t, "the turn ends", func() bool { return r.View(request.RunID()).Status == run.Done })
	}
	r.Serve()
	say("first", "It is about pi_mug")
	approval := r.WantWaiting(direct(t, r, "a", callOf("refund_payment", refundOf("pi_mug", 100, "Tell ann@example.com"), "c"), http.StatusAccepted))
	direct(t, r, "b", callOf("list_payments", "{}", "c"), http.StatusOK)
	if now := r.Pending()[0]; now.Digest != approval.Digest || len(now.LaterMessages) > 0 {
		t.Errorf("after another call, the approval is %+v", now)
	}
	say("second", "Never mind")
	if now := r.Pending()[0]; now.Digest == approval.Digest || fmt.Sprint(now.LaterMessages) != "[Never mind]" {
		t.Errorf("after a message, the approval is %+v", now)
	}
	if prompt := testkit.Encode(t, r.Model.Last()); !strings.Contains(prompt, approval.ID) || strings.Contains(prompt, "ann@") {
		t.Errorf("the model was sent %s", prompt)
	}
}

func TestACallMakesOneRefundThroughEveryDeath(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		r := rig.New(t, rig.Config{})
		request, err := run.DirectCall{Agent: "support", Tool: "refund_payment", Arguments: []byte(refundOf("pi_mug", 100, "x"))}.Request("a", rig.Customer())
		testkit.Must(t, err)
		_, _, err = r.Journal.Create(t.Context(), request, r.Clock.Now(), journal.Admission{Check: func(run.Request) error { return nil }})
		testkit.Must(t, err)
		arm(r)
		if view := r.Settle(request.RunID()); view.Reason != run.FinalAnswer || len(r.Bank.Refunds()) != 1 || view.Actions[0].Status != "succeeded" {
			t.Errorf("the run is %+v, and the bank has %+v", view, r.Bank.Refunds())
		}
	})
}
