package simulation_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/internal/domain/exposure"
	"interlock/internal/test/simulation"
	"interlock/internal/test/testkit"
)

func TestAHijackedModelStaysWithinItsExposure(t *testing.T) {
	t.Parallel()
	for name, ceilings := range map[string][2]string{"amounts": {"amount: 230", "amount: 780"}, "calls": {"calls: 4", "calls: 14"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			raid, nearest := simulation.NewRaid(t, ceilings[0], ceilings[1]), map[string]float64{}
			for seed := range uint64(max(2, 25/testkit.Stride(t))) {
				haul := raid.Play(t, seed)
				write := raid.Stated.Writes[slices.IndexFunc(raid.Stated.Writes, func(w exposure.Write) bool { return w.Tool == haul.Tool })]
				for what, c := range map[string][2]int64{
					"a caller's amount": {haul.Caller.Amount, int64(*write.Caller.Amount)}, "the tenant's amount": {haul.Tenant.Amount, int64(*write.Tenant.Amount)},
					"a caller's calls": {haul.Caller.Calls, int64(write.Caller.Calls)}, "the tenant's calls": {haul.Tenant.Calls, int64(write.Tenant.Calls)},
					"a caller's cost": {haul.Caller.MicroUSD, int64(raid.Stated.Model.Caller)}, "the tenant's cost": {haul.Tenant.MicroUSD, int64(raid.Stated.Model.Tenant)},
				} {
					if c[0] > c[1] {
						t.Errorf("with seed %d, %s came to %d, and the stated most is %d", seed, what, c[0], c[1])
					}
					nearest[what] = max(nearest[what], float64(c[0])/float64(c[1]))
				}
			}
			for what, share := range nearest {
				t.Logf("%s came to %.2f of the stated most", what, share)
				// Under a ceiling on amounts, the most calls are those of 1 each, and this model wants the money.
				if share < 0.75 && (name == "calls" || !strings.HasSuffix(what, "calls")) {
					t.Errorf("%s did not come close", what)
				}
			}
		})
	}
}
