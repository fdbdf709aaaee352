package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
)

func wantRefunded(t *testing.T, dir string, amount int64) {
	t.Helper()
	if refunds := testkit.Lines[sandbox.Refund](t, filepath.Join(dir, ".interlock", "sandbox-refunds.jsonl")); len(refunds) != 1 || refunds[0].Amount != amount {
		t.Errorf("the sandbox has %+v", refunds)
	}
}

func TestApprovalsWithNothingRunning(t *testing.T) {
	t.Parallel()
	dir, ask := t.TempDir(), []string{"run", "support", "Refund the chair", "--key", "k"}
	interlock(t, dir, []string{"approvals", "list"}, 1, "no runs in .interlock")
	interlock(t, dir, ask, 4)
	id := regexp.MustCompile(`apr_\w+`).FindString(string(interlock(t, dir, []string{"approvals", "list"}, 0, "pi_chair")))
	interlock(t, dir, []string{"approvals", "show", id}, 0, "pending", "24000", "small-refund", `untrusted  ["reason"]`)
	interlock(t, dir, []string{"approvals", "approve", id, "--actor", `{"id":"customer-1","tenant":"shop","roles":["approver"]}`}, 5, "self_approval")
	interlock(t, dir, []string{"approvals", "approve", id, "--digest", "other"}, 1, "digest_mismatch")
	interlock(t, dir, []string{"approvals", "settle", id, "happened"}, 1, "approve")
	interlock(t, dir, []string{"approvals", "edit", id, "{"}, 1, "not JSON")
	interlock(t, dir, []string{"approvals", "approve", id}, 0, "Nothing is running")
	interlock(t, dir, []string{"approvals", "reject", id, "--reason", "late"}, 1, "already_decided")

	interlock(t, dir, []string{"pause", "tool", "refund_payment", "--reason", "incident"}, 0, "incident")
	interlock(t, dir, ask, 4, `paused the tool "refund_payment"`)
	interlock(t, dir, []string{"resume", "tool", "refund_payment", "--actor", testkit.Encode(t, demo.Approver())}, 5, "not_an_operator")
	interlock(t, dir, []string{"resume", "tool", "refund_payment"}, 0, "Nothing is paused")
	interlock(t, dir, ask, 0, "final_answer")
	wantRefunded(t, dir, 24000)
}

func TestApprovalsBesideDevWithSlack(t *testing.T) {
	t.Parallel()
	dir, slack := t.TempDir(), slackapi.Start(t)
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "agents"), shoprig.Agents(t, map[string]string{"slack.yaml": slackapi.Settings})))
	env := testkit.Env(asCLI, "SLACK_API_BASE="+slack.URL, "SLACK_BOT_TOKEN="+slackapi.BotToken, "SLACK_SIGNING_SECRET="+slackapi.SigningSecret)
	server, err := demo.StartServer(t.Context(), executable(t), env, dir, "--agents", filepath.Join(dir, "agents"))
	testkit.Must(t, err)
	defer server.Kill()
	shows := func(fragment string) {
		for cards := slack.Messages(); len(cards) != 1 || !strings.Contains(cards[0].Text(), fragment); cards = slack.Messages() {
			time.Sleep(20 * time.Millisecond)
		}
	}

	ask := []string{"run", "support", "Refund the chair", "--key", "k", "--server", server.URL, "--json"}
	asked := testkit.Decode[run.View](t, interlock(t, dir, ask, 4)).WaitingFor[0]
	shows("24000")
	interlock(t, dir, []string{"approvals", "edit", asked.ID, string(rig.Refund("pi_chair", 4000).ToolUse.Input)}, 0)
	shows("Edited")
	_, err = client.Client{URL: server.URL, Actor: demo.Customer()}.Await(t.Context(), asked.RunID)
	testkit.Must(t, err)
	wantRefunded(t, dir, 4000)
}

func TestPolicyCheck(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	interlock(t, dir, []string{"policy", "check"}, 0, "built-in", "support: the policy is valid", "examples hold")
	for _, c := range []struct{ file, from, to, want string }{
		{"support/policy.cedar", "<= 5000", "< 5000", `support/policy.examples.yaml:12: "a refund at the limit": expected allow, got escalate`},
		{"support/policy.cedar", "refunded_minor", "refunded", `support/policy.cedar:16: context.facts has no "refunded"`},
		{"support/agent.yaml", "10000", "10001", `"a refund past the daily ceiling": expected escalate, got allow`},
		{"support/policy.examples.yaml", "[small-refund]", "[other]", `expected the rules ["other"]`},
		{"support/policy.examples.yaml", "amount_minor: 5001", "amount: 5001", "the arguments do not fit"},
		{"support/policy.examples.yaml", "customer-per-day: 5000", "daily: 5000", `no ceiling "daily"`},
		{"support/policy.examples.yaml", "expect: deny", "expect: refuse", "expect must be"},
	} {
		files, dir := shoprig.Agents(t, nil), t.TempDir()
		files[c.file].Data = []byte(strings.Replace(string(files[c.file].Data), c.from, c.to, 1))
		testkit.Must(t, os.CopyFS(filepath.Join(dir, "agents"), files))
		interlock(t, dir, []string{"policy", "check"}, 1, c.want)
	}
}

func TestPolicyExplain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	explain := func(amount int, more ...string) []string {
		return append([]string{"policy", "explain", "support", "refund_payment", string(rig.Refund("pi_1", amount).ToolUse.Input)}, more...)
	}
	const own = `--facts={"customer_id":"cus_sandbox","paid_minor":9000,"refunded_minor":0}`
	interlock(t, dir, explain(100, own), 0, "allow", `permit "small-refund" (line 16) matches`, "100 of 10000")
	interlock(t, dir, explain(6000, own), 0, "escalate", "this is false: context.facts.refunded_minor + context.arguments.amount_minor <= 5000")
	interlock(t, dir, explain(100, own, "--spent", "customer-per-day=9901"), 0, "escalate", "would pass the ceiling")
	interlock(t, dir, explain(100, own, "--origin", "payment=user"), 1, "no origin")
	interlock(t, dir, explain(100), 1, "needs the facts", "paid_minor")
	interlock(t, dir, []string{"policy", "explain", "support", "--example", "a refund of someone else's payment", "--json"}, 0, `"verdict": "deny"`, "own-payments-only")
}
