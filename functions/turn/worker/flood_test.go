//go:build prove

package worker_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func TestF25NoYesCountsWhileALaterMessageCannotBeShown(t *testing.T) {
	t.Parallel()
	tooMany := 1 + 5000/testkit.Stride(t)
	floods := map[string]func(scene){
		"too long": func(s scene) {
			for i := range 42 { // Ten times the limit.
				s.post(fmt.Sprint(i), buried("never mind", 500000))
			}
		},
		"too many": func(s scene) {
			for i := range tooMany {
				s.post(fmt.Sprint(i), "never mind")
				s.Drain()
			}
		},
	}
	each(t, floods, func(t *testing.T, flood func(scene)) {
		s, first := sofa(t, rig.Config{})
		flood(s)
		shown := s.shown(first)
		if last := shown.LaterMessages[len(shown.LaterMessages)-1]; !strings.Contains(last, "cannot be shown: ") {
			t.Errorf("the last message is %.80q", last)
		}
		s.Cast(rig.Approver(1), shown.Approval, views.Ballot{Choice: run.Approve}, http.StatusConflict, "thread_incomplete")
		s.Cast(rig.Approver(1), shown.Approval, edit("pi_sofa", 100), http.StatusConflict, "thread_incomplete")
		s.Decide(shown.Approval, run.Reject)
		s.wantPaid("[]")
	})
}
