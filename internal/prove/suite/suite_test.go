//go:build prove

package suite_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/internal/prove/suite"
	"interlock/internal/test/mutant"
)

// TestEachCheckCanFail gives each tool several mistakes, and requires that just the checks for those fail.
// A mistake in a declaration is in the binary alone, so the tool breaks its published contract.
func TestEachCheckCanFail(t *testing.T) {
	t.Parallel()
	const refund, ticket, kit = "functions/tool-refund/refund/", "functions/tool-ticket/ticket/", "shared/tool/"
	for name, c := range map[string]struct {
		tool     string
		mistakes []mutant.Mistake
		failing  []string
	}{
		"in a tool": {"refund_payment", []mutant.Mistake{
			{File: refund + "stripe.go", From: "len(stripeclient.Own(a.env, call, payment)) == 0", To: "false"},
			{File: refund + "stripe.go", From: "if failed := failure(refund); failed != nil {", To: "if println(in.Reason); false {\nfailed := failure(refund)"},
			{File: refund + "stripe.go", From: "return output{}, stripeclient.Classify(err)", To: `return output{}, tool.Refuse("conflict", "failed", "", "")`},
		}, []string{"cross-tenant", "partial failure", "a timeout after", "the audit"}},
		"in the kit": {"publish_case_packet", []mutant.Mistake{
			{File: kit + "function.go", From: `why != ""`, To: `false`},
			{File: kit + "consent.go", From: "!decided.UseBy.IsZero() &&", To: "false &&"},
			{File: kit + "consent.go", From: "|| decided.Digest != digest", To: ""},
			{File: "functions/tool-publish/publish/publisher.go", From: "Supersedes: d.current.Version, ", To: ""},
			{File: "functions/tool-publish/publish/publish.go", From: "15 * time.Second", To: "5 * time.Second"},
		}, []string{"unauthorized", "an expired approval", "a mismatched approval", "it is undone"}},
		"in a declaration": {"create_ticket", []mutant.Mistake{
			{File: ticket + "create.go", From: "Window: 30 * 24 * time.Hour", To: "Window: time.Millisecond"},
			{File: ticket + "create.go", From: `json:"title" min:"1" max:"200"`, To: `json:"title" min:"1" max:"300"`},
			{File: ticket + "ticket.go", From: "15 * time.Second", To: "5 * time.Second"},
		}, []string{"malformed", "a repeat", "a deliberate repeat", "it is undone", "throttling", "partial failure", "a timeout"}}, // The last three end with a repeat.
		"in a read": {"list_payments", []mutant.Mistake{
			{File: "functions/tool-payments/payments/payments.go", From: "stripeclient.Own(env, call, intents...)", To: "intents"},
			{File: kit + "function.go", From: "response.Version = t.contract.Version", To: ""},
			{File: "shared/rest/answer.go", From: "case status == http.StatusTooManyRequests,", To: "case status == http.StatusTooManyRequests:\nreturn tool.NotFound()\ncase"},
		}, []string{"cross-tenant", "callers of the previous", "throttling"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, result := range suite.Run(t.Context(), mutant.Of(t, c.tool, c.mistakes...)) {
				if want := slices.ContainsFunc(c.failing, func(check string) bool { return strings.HasPrefix(result.Check, check) }); want != (result.Err != nil) {
					t.Errorf("%q should fail: %t; it gave %v", result.Check, want, result.Err)
				}
			}
		})
	}
}
