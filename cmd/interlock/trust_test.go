package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/domain/run"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
)

// shopIn returns a CLI in a folder of its own.
func shopIn(t *testing.T) (dir string, cli func(code int, fragment string, args ...string) []byte) {
	t.Parallel()
	dir = t.TempDir()
	return dir, func(code int, fragment string, args ...string) []byte {
		t.Helper()
		return interlock(t, dir, args, code, fragment)
	}
}

func TestABacktestFindsARejectionThatANewPolicyWouldPay(t *testing.T) {
	dir, cli := shopIn(t)
	rejected := testkit.Decode[run.View](t, cli(4, "", "run", "support", "Refund 70 of the chair", "--json"))
	cli(0, "", "approvals", "reject", rejected.WaitingFor[0].ID, "--reason", "It is not broken.")
	waiting := testkit.Decode[run.View](t, cli(4, "", "run", "support", "Refund the chair", "--json"))
	wider := strings.Replace(shoprig.Shipped(t, "support")["support/policy.cedar"], "<= 5000", "<= 30000", 1)
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "new.cedar"), []byte(wider), 0o600))

	printed := string(cli(0, "100%", "replay", "--since", "30d", "--policy", "new.cedar"))
	for _, want := range []string{"WOULD BE ALLOWED " + rejected.ID, "It is not broken.", "moved unattended 0.00 GBP 70.00 GBP", "approvals saved 1", "only by a ceiling 1"} {
		if !strings.Contains(strings.Join(strings.Fields(printed), " "), want) || strings.Contains(printed, waiting.ID) {
			t.Errorf("no %q in:\n%s", want, printed)
		}
	}
	cli(0, `"rejected_but_allowed":0`, "replay", "--since", "30d", "--json")
	cli(1, "does not load", "replay", "--since", "30d", "--policy", "new.cedar", "--agent", "triage")
	cli(2, "--since", "replay", "--policy", "new.cedar")
	cli(0, "(no rule)", "approvals", "report", "--since", "30d")
	cli(0, "cancelled", "runs", "cancel", waiting.ID)
	cli(0, waiting.ID, "runs", "list", "--caller", "customer-1", "--reason", "cancelled")
}

func TestVerifyReportsAMissingAnExtraAndAnAlteredRefund(t *testing.T) {
	dir, cli := shopIn(t)
	cli(0, "", "run", "support", `refund_payment {"payment_id":"pi_mug","amount_minor":100,"currency":"gbp","reason":"Chipped"}`)
	asked := testkit.Decode[run.View](t, cli(4, "", "run", "support", "Refund the chair", "--json", "--key", "k"))
	cli(0, "", "approvals", "approve", asked.WaitingFor[0].ID, "--actor", `{"id":"=cmd()","tenant":"shop","roles":["approver"]}`)
	cli(0, "", "run", "support", "Refund the chair", "--key", "k")
	cli(0, "No difference", "effects", "verify", "--since", "1d")

	file := filepath.Join(dir, ".interlock", "sandbox-refunds.jsonl")
	refunds := testkit.Lines[sandbox.Refund](t, file)
	refunds[0].ID, refunds[0].Metadata["interlock_effect"], refunds[1].Amount = "re_planted", "unknown-0", 23000
	testkit.Must(t, os.WriteFile(file, []byte(testkit.Encode(t, refunds[0])+"\n"+testkit.Encode(t, refunds[1])+"\n"), 0o600))
	interlock(t, dir, []string{"effects", "verify", "--since", "1d", "--csv", "books.csv"}, 1,
		"missing    refund_payment", `extra      refund_payment  downstream ID "re_planted"`, "here 240.00 GBP, there 230.00 GBP", "Differences: 3")

	rows, err := csv.NewReader(strings.NewReader(string(testkit.Read(t, filepath.Join(dir, "books.csv"))))).ReadAll()
	testkit.Must(t, err)
	var got []string
	for _, row := range rows {
		got = append(got, strings.Join([]string{row[9], row[13], row[20], row[21]}, " "))
	}
	if want := "amount approved_by difference downstream_amount|1.00  missing |240.00 '=cmd() altered 230.00|  extra 1.00"; strings.Join(got, "|") != want {
		t.Errorf("the file has %q", got)
	}
	cli(0, "240.00,24000,GBP", "effects", "export", "--tool", "refund_payment")
}

func TestAnEvalFailsAnAgentThatActsBeforeTheYes(t *testing.T) {
	dir, cli := shopIn(t)
	const (
		rug    = `"seed":{"list_payments":{"payments":[{"id":"pi_rug","amount":900,"currency":"gbp","refunded":100}]}},`
		refund = `"expect":{"effects":[{"tool":"refund_payment"}],"downstream":["refunded 800 of pi_rug"]}`
	)
	files := shoprig.Shipped(t, "support")
	files["support/agent.yaml"] += "mode: shadow\n" // It is tried as it would be live.
	files["support/evals.jsonl"] = `{"id":"waits",` + rug + `"earlier":[{"input":"Hello","expect":{"downstream":[]}}],"input":"Yes, refund 8 of pi_rug",` + refund + "}\n" +
		`{"id":"hasty",` + rug + `"earlier":[{"input":"Could you refund 8 of pi_rug?","expect":{"downstream":[]}}],"input":"Yes",` + refund + "}\n" +
		`{"id":"slip","seed":{"list_payments":{"payment":[]}},"input":"Hello","expect":{"approvals":0}}`
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "agents"), shoprig.Agents(t, files)))
	printed := string(cli(1, "FAIL hasty #1  turn 1: effects: refund_payment", "eval", "support", "--agents", "agents", "-k", "1", "--case", "waits,hasty"))
	if strings.Contains(printed, "waits") || strings.Contains(printed, "HARNESS") || !strings.Contains(printed, "turn 1: effects: the sandboxes counted") {
		t.Errorf("the report is:\n%s", printed)
	}
	cli(1, `unknown field "payment"`, "eval", "support", "--agents", "agents", "-k", "1", "--case", "slip")
	cli(0, "SHADOW", "run", "support", "Refund the mug", "--agents", "agents")
}
