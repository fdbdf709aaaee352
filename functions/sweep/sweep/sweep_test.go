package sweep_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func TestALostWakeUpIsReplaced(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	id := testkit.Decode[run.View](t, r.Want(rig.Customer(), "POST /v1/runs", "k", `{"agent":"support","input":"Hello"}`, http.StatusAccepted, "")).ID
	r.Queue.Take()
	r.Sweep(2 * time.Minute)
	r.Drain()
	r.WantEnd(r.View(id), run.FinalAnswer, "")
	r.Sweep(2 * time.Minute)
	r.WantSums(map[string]float64{"Sweeps": 2, "RunsWoken": 1})
}

func TestAnOverdueRunIsEnded(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	r.Model.Follow(Call(Use("list_payments", "{}")))
	r.DieAt(rig.AfterModel, 1)
	id := r.Send(rig.Request("a"))
	r.Sweep(73 * time.Hour)
	r.Drain()
	r.WantEnd(r.View(id), run.TimeLimit, "age_limit")
}

func TestAnUncertainEffectIsCountedAndReconciled(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	r.Bank.Inject(bank.DropResponse)
	r.At(func(p rig.Point) bool { return p == rig.BeforeInvoke && len(r.Bank.Refunds()) > 0 })
	r.WantEnd(r.Run(rig.Request("a")), run.NeedsHuman, "outcome_unknown")
	r.At(func(rig.Point) bool { return false })

	for _, want := range []float64{1, 0} {
		r.Sweep(time.Hour)
		if got := r.Metrics(); got[len(got)-1] != (rig.Datum{Series: "UncertainBacklog", Value: want}) {
			t.Errorf("the sweep reported %v, want a backlog of %v", got[len(got)-1], want)
		}
		r.Drain()
	}
	r.WantSums(map[string]float64{"ReconciledApplied": 1})
	r.WantRefunds(1, 1)
}

func TestAFailingSweepIsASilentOne(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	r.DieAt(rig.AfterModel, 1)
	r.Send(rig.Request("a"))
	r.Clock.Skip(time.Hour)
	r.Queue.Break(errors.New("the queue is down"))
	if _, err := r.Round().Run(t.Context()); err == nil {
		t.Error("the sweep reported no error")
	}
	r.WantSums(map[string]float64{"Sweeps": 0})
}
