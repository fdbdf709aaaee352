//go:build prove

package fleet_test

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/test/fleet"
	"interlock/internal/test/testkit"
)

func logBusiest(t *testing.T, f *fleet.Fleet) (throttled int) {
	peaks, throttled := f.Tables.Busiest()
	for _, peak := range peaks {
		t.Logf("%5d %s units in a second on one key of %s", peak.Units, map[bool]string{true: "write", false: "read"}[peak.Write], peak.Key)
	}
	t.Logf("%d requests were throttled", throttled)
	return throttled
}

// The load is a tenth of the full one unless RATE says otherwise, and then so must be the use of each key that all runs share.
func TestNoKeyIsHotAtTenThousandRunsASecond(t *testing.T) {
	t.Parallel()
	const full = 10_000
	rate, err := strconv.Atoi(cmp.Or(os.Getenv("RATE"), "1000"))
	testkit.Must(t, err)
	synctest.Test(t, func(t *testing.T) {
		f := fleet.New(t, fleet.Config{Ceiling: 1e12, Workers: 5 * rate, Model: time.Second})
		f.Warm(4 * rate)
		heads := f.Serve(fleet.Load{PerSecond: rate, Seconds: 5, Tenants: rate / 10, Aged: true})
		if i := slices.IndexFunc(heads, func(h journal.Head) bool { return h.Reason != run.FinalAnswer || h.Removed != run.Erased }); i >= 0 {
			t.Errorf("a run is %+v", heads[i].Summary)
		}
		if throttled := logBusiest(t, f); throttled > 0 || f.Refunded() != int64(len(heads))*fleet.RefundMinor {
			t.Errorf("the shop refunded %d for %d runs, and %d requests were throttled", f.Refunded(), len(heads), throttled)
		}
		peaks, _ := f.Tables.Busiest()
		for _, peak := range peaks {
			limit := map[bool]int{true: fleet.MaxWriteUnits, false: fleet.MaxReadUnits}[peak.Write]
			// A small load is spread less evenly, which half as much again allows for.
			if slices.Contains([]string{"due", "runs", "unsettled", "effects", "pauses", "spec"}, peak.Key) && 2*peak.Units*full > 3*limit*rate {
				t.Errorf("%+v would be hot at the full load", peak)
			}
		}
	})
}

func TestOneCeilingGrantsOverTwoThousandASecondAndIsExact(t *testing.T) {
	t.Parallel()
	const rate, seconds, fit = 2200, 3, 6400
	synctest.Test(t, func(t *testing.T) {
		f := fleet.New(t, fleet.Config{Ceiling: fit*fleet.RefundMinor + fleet.RefundMinor - 1, Workers: 5 * rate, Model: time.Second})
		f.Warm(4 * rate)
		var bySecond []int64
		go func() {
			for range seconds + 4 {
				time.Sleep(time.Second)
				bySecond = append(bySecond, f.Refunded()/fleet.RefundMinor)
			}
		}()
		statuses := map[run.Status]int{}
		for _, head := range f.Serve(fleet.Load{PerSecond: rate, Seconds: seconds, Tenants: 1}) {
			statuses[head.Status]++
		}
		synctest.Wait()
		logBusiest(t, f)
		t.Logf("refunds by the end of each second: %v", bySecond)
		if f.Refunded() != fit*fleet.RefundMinor || statuses[run.Done] != fit || statuses[run.Waiting] != rate*seconds-fit {
			t.Errorf("the shop made %d refunds, of %d that fit, and the runs are %v", f.Refunded()/fleet.RefundMinor, fit, statuses)
		}
		if steady := bySecond[4] - bySecond[2]; steady < 2*2000 {
			t.Errorf("%d were made in two seconds", steady)
		}
	})
}
