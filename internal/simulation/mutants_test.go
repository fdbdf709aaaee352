//go:build prove

package simulation_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"interlock/internal/testkit"
	"interlock/internal/testkit/mutant"
)

// TestRemovingAProtectionIsCaught builds this package once, over a copy of the source in which each protection can be switched off.
func TestRemovingAProtectionIsCaught(t *testing.T) {
	t.Parallel()
	protections := []struct {
		name, breaks string
		removal      []mutant.Mistake
	}{
		{"intent first", "P2", []mutant.Mistake{{
			File: "shared/tool/effect.go", From: "if err := (ledger{inv.Ledger}).save(ctx, &e, lockRev); err != nil {",
			To: `if fault.Without("intent first") {} else if err := (ledger{inv.Ledger}).save(ctx, &e, lockRev); err != nil {`,
		}}},
		{"the fence", "P[1-5]", []mutant.Mistake{{
			File: "shared/journal/transaction.go", From: "write.Due, head.rev =",
			To: `if fault.Without("the fence") && head.rev != store.Absent { write.IfRev = store.Any }; write.Due, head.rev =`,
		}}},
		{"the settle wait", "P2", []mutant.Mistake{{
			File: "shared/tool/entry.go", From: "settled := e.SendDeadline.Add(millis(c.Effect.SettleMS))",
			To: `settled := e.SendDeadline.Add(millis(c.Effect.SettleMS)); if fault.Without("the settle wait") { settled = e.SendDeadline }`,
		}}},
		{"the key's expiry", "P2", []mutant.Mistake{{
			File: "shared/tool/entry.go", From: "millis(c.Effect.DownstreamKeyMS)",
			To: `millis(c.Effect.DownstreamKeyMS * map[bool]int64{false: 1, true: 1000}[fault.Without("the key's expiry")])`,
		}}},
		{"the ceiling reservation", "P4", []mutant.Mistake{{
			File: "shared/journal/commit.go", From: "if err := reserve(", To: `if fault.Without("the ceiling reservation") {} else if err := reserve(`,
		}, {File: "shared/journal/commit.go", From: `"time"`, To: `"time"; "interlock/shared/fault"`}}},
		{"the comparison of bodies", "P1", []mutant.Mistake{{
			File: "shared/journal/create.go", From: "head.BodyDigest != req.Digest()", To: `head.BodyDigest != req.Digest() && !fault.Without("the comparison of bodies")`,
		}}},
		{"the check of a reply's form", "P6", []mutant.Mistake{{
			File: "shared/run/event.go", From: "return a.Stop == model.UseTools &&", To: `return fault.Without("the check of a reply's form") || a.Stop == model.UseTools &&`,
		}}},
		// The desk, the gate and the tool each check it, and any one of them is enough.
		{"the digest check", "P3", []mutant.Mistake{
			{File: "shared/desk/rules.go", From: "ballot.Digest != approval.Digest", To: `ballot.Digest != approval.Digest && !fault.Without("the digest check")`},
			{File: "shared/tool/consent.go", From: "decided.Digest != digest", To: `(decided.Digest != digest && !fault.Without("the digest check"))`},
			{File: "functions/turn/internal/gate/approval.go", From: "call.Decision.Digest == needed.Digest",
				To: `(call.Decision.Digest == needed.Digest || fault.Without("the digest check"))`},
		}},
	}
	mistakes := []mutant.Mistake{
		{File: "shared/fault/fault.go", From: `"time"`, To: `"time"; "os"`},
		{File: "shared/fault/fault.go", To: `func Without(protection string) bool { return os.Getenv("WITHOUT") == protection }`},
	}
	for _, p := range protections {
		mistakes = append(mistakes, p.removal...)
	}
	checkout, binary := mutant.Checkout(t, mistakes...), filepath.Join(t.TempDir(), "mutant")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", binary)
	build.Env = checkout.Env
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	play := func(env ...string) string {
		command := exec.CommandContext(t.Context(), binary, "-test.run=TestPromisesHoldUnderFaults")
		command.Env = testkit.Env(env...)
		output, _ := command.CombinedOutput() // What it prints says more than how it exits.
		return string(output)
	}
	for _, p := range protections {
		t.Run(p.name, func(t *testing.T) {
			output := play("WITHOUT=" + p.name)
			caught := regexp.MustCompile(`(?s)(` + p.breaks + `: [^\n]*).*?(SEEDS=\d+)`).FindStringSubmatch(output)
			if caught == nil {
				t.Fatalf("it was not caught as %s:\n%.2000s", p.breaks, output)
			}
			t.Logf("%s: %.160s", caught[2], caught[1])
			if again := play("WITHOUT="+p.name, caught[2]); !strings.Contains(again, caught[1]) {
				t.Errorf("%s did not give the same failure again:\n%.2000s", caught[2], again)
			}
			if intact := play(caught[2]); intact != "PASS\n" {
				t.Errorf("%s fails with the protection, too:\n%.2000s", caught[2], intact)
			}
		})
	}
}
