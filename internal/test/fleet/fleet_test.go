package fleet_test

import (
	"fmt"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"interlock/internal/test/fleet"
	"interlock/internal/test/testkit"
)

func TestTheEvidenceHasARefundsSerialRoundTrips(t *testing.T) {
	t.Parallel()
	page := testkit.Read(t, testkit.InCheckout(t, "docs/evidence.md"))
	synctest.Test(t, func(t *testing.T) {
		f := fleet.New(t, fleet.Config{Ceiling: 1e6, Workers: 50, Model: 2 * time.Second})
		f.Time(0) // An instance's first run also reads what it will keep.
		for i, took := range f.Time(1) {
			row := fmt.Sprintf("| %s | %d |", fleet.Stages()[i], took/fleet.Latency)
			if !regexp.MustCompile(regexp.QuoteMeta(row)).Match(page) {
				t.Errorf("docs/evidence.md should have %s", row)
			}
		}
		if f.Refunded() != 2*fleet.RefundMinor {
			t.Errorf("the shop refunded %d", f.Refunded())
		}
	})
}
