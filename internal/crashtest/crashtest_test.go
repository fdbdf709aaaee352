package crashtest_test

import (
	"regexp"
	"strings"
	"testing"

	"interlock/internal/crashtest"
	"interlock/internal/testkit"
	"interlock/internal/testkit/mutant"
)

func TestAWrongReconcileFails(t *testing.T) {
	const file, marked = "functions/tool-refund/refund/stripe.go", "refund.Metadata[markerField] != call.IdempotencyKey"
	for name, c := range map[string]struct{ from, to, row string }{
		"it never finds the refund":          {marked, "true", `refunds +killed after .* 2 of 1 DUPLICATE`},
		"it goes by the amount, not the key": {marked, "refund.Amount != in.AmountMinor", `request lost \(done before\) +0 of 1 LOST`},
		"it takes an error for not there":    {"return found, err", "_ = err; return found, nil", `then an outage +1 of 1 UNREPORTED`},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := crashtest.Run(t.Context(), mutant.Of(t, "refund_payment", mutant.Mistake{File: file, From: c.from, To: c.to}))
			testkit.Must(t, err)
			var table strings.Builder
			report.Print(&table)
			trials, _, failed := report.Totals()
			if t.Logf("%d of %d trials fail", failed, trials); failed == 0 || !regexp.MustCompile(c.row).MatchString(table.String()) || strings.Contains(table.String(), "ERROR") {
				t.Errorf("want a row like %q, and no error, in:%s", c.row, &table)
			}
		})
	}
}
