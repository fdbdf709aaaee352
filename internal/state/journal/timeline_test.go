package journal_test

import (
	"fmt"
	"hash/crc32"
	"slices"
	"testing"
	"time"

	"interlock/internal/state/journal"
	"interlock/internal/test/testkit"
)

func TestATimelineIsPagedInOrderHoweverItsShardsAreFilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var want []string
	for n := 0; len(want) < 150; n++ {
		req := request(fmt.Sprint(n))
		if len(want) > 100 || crc32.ChecksumIEEE([]byte(req.RunID()))%32 == 0 { // The first hundred crowd two shards.
			w.now = w.now.Add(time.Second)
			want = append(want, w.create(req).ID)
		}
	}
	for _, newestFirst := range []bool{false, true} {
		for _, limit := range []int{1, 7, 40, 200} {
			var got []string
			for f, more := (journal.Filter{Page: journal.Page{Limit: limit}, NewestFirst: newestFirst}), true; more; more = f.Cursor != "" {
				page, next, err := w.Index.All(t.Context(), f)
				testkit.Must(t, err)
				for _, accepted := range page {
					got = append(got, accepted.ID)
				}
				f.Cursor = next
			}
			if newestFirst {
				slices.Reverse(got)
			}
			if !slices.Equal(got, want) {
				t.Errorf("pages of %d, newest first %v, gave %d runs of %d, or gave them out of order", limit, newestFirst, len(got), len(want))
			}
		}
	}
}
