//go:build prove

package crashtest_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/internal/prove/crashtest"
	"interlock/internal/prove/workbench"
	"interlock/internal/test/mutant"
	"interlock/internal/test/testkit"
)

const marked = "refund.Metadata[markerField] != call.IdempotencyKey"

func refundWith(t *testing.T, from, to string) workbench.Subject {
	return mutant.Of(t, "refund_payment", mutant.Mistake{File: "functions/tool-refund/refund/stripe.go", From: from, To: to})
}

func TestAReconcileThatIgnoresTheKeyFails(t *testing.T) {
	t.Parallel()
	report, err := crashtest.Run(t.Context(), refundWith(t, marked, "refund.Amount != in.AmountMinor"))
	testkit.Must(t, err)
	var table strings.Builder
	report.Print(&table)
	lost := regexp.MustCompile(`request lost \(done before\) +0 of 1 LOST`)
	if _, _, failed := report.Totals(); failed == 0 || !lost.MatchString(table.String()) || strings.Contains(table.String(), "ERROR") {
		t.Errorf("want a lost effect, and no error, in:%s", &table)
	}
}

func TestOtherWrongReconcilesFailTheirTrials(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		from, to string
		mishap   workbench.Mishap
		sequel   workbench.Sequel
		want     workbench.Problem
	}{
		"it never finds the refund":       {marked, "true", workbench.KillAfter, workbench.KeysExpired, workbench.Duplicate},
		"it takes an error for not there": {"return found, err", "_ = err; return found, nil", workbench.Outage, workbench.Resumed, workbench.Unreported},
	} {
		rehearsal, err := refundWith(t, c.from, c.to).Rehearse(t.Context())
		testkit.Must(t, err)
		at := slices.IndexFunc(rehearsal.Boundaries, func(b workbench.Boundary) bool { return b.Port == workbench.Downstream })
		if v, err := rehearsal.Try(t.Context(), workbench.Trial{Fault: workbench.Fault{At: at, Mishap: c.mishap}, Sequel: c.sequel}); err != nil || v.Problem != c.want {
			t.Errorf("%s: got %+v (%v), want %s", name, v, err, c.want)
		}
	}
}
