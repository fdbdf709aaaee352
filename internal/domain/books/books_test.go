package books

import (
	"testing"
	"time"
)

func TestADifferenceStandsUntilACleanVerificationCoversItsPeriod(t *testing.T) {
	t.Parallel()
	at := func(day int) time.Time { return time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC) }
	of := func(since, created int) Verification {
		return Verification{Since: at(since), CreatedAt: at(created), EndedAt: at(created)}
	}
	differing, unended, failed := of(2, 5), of(1, 6), of(1, 6)
	differing.Differences, unended.EndedAt, failed.Tools = 1, time.Time{}, map[string]Tally{"t": {Failed: 1}}
	for name, c := range map[string]struct {
		later  Verification
		stands bool
	}{"one that covers it": {of(2, 6), false}, "a narrower one": {of(3, 6), true}, "one under way": {unended, true}, "one that failed": {failed, true}} {
		if got := Standing([]Verification{c.later, differing}); (got != nil) != c.stands {
			t.Errorf("after %s, what stands is %+v", name, got)
		}
	}
}
