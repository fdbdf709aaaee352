package journal_test

import (
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
)

func TestAFencedWorkerCannotFreeTheRoomThatItsSuccessorTook(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stale := w.calling("first")
	current := w.append(stale, run.Event{Held: &run.Hold{Code: "paused"}})
	approval := w.question(current)
	_, err := w.Approvals.TakeRoom(t.Context(), current, approval.ID, 1)
	testkit.Must(t, err)
	_, err = w.Approvals.TakeRoom(t.Context(), stale, approval.ID, 1)
	testkit.Must(t, err)

	other := w.calling("second")
	if taken, err := w.Approvals.TakeRoom(t.Context(), other, w.question(other).ID, 1); taken || err != nil {
		t.Errorf("another run took the only room: %v, %v", taken, err)
	}
}
