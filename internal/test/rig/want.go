package rig

import (
	"strings"

	"interlock/internal/domain/run"
)

// WantEnd requires that a run ended for a reason, with the error code given or none.
func (r *Rig) WantEnd(view run.View, reason run.Reason, code string) {
	r.t.Helper()
	got := ""
	if view.Error != nil {
		got = view.Error.Code
	}
	if view.Status != run.Done || view.Reason != reason || got != code {
		r.t.Fatalf("the run is %s, reason %q, error %v; want %s %s", view.Status, view.Reason, view.Error, reason, code)
	}
}

// WantRefunds requires a number of refunds at the sandbox, and of requests to make one.
func (r *Rig) WantRefunds(refunds, requests int) {
	r.t.Helper()
	if got := r.Bank.Refunds(); len(got) != refunds || r.Bank.Requests() != requests {
		r.t.Fatalf("the sandbox has %d refunds from %d requests, want %d from %d: %+v", len(got), r.Bank.Requests(), refunds, requests, got)
	}
}

// WantResults requires that the model was last sent one result for each fragment, holding it.
func (r *Rig) WantResults(fragments ...string) {
	r.t.Helper()
	results := r.Model.Last().Results()
	for i, fragment := range fragments {
		if len(results) != len(fragments) || !strings.Contains(results[i], fragment) {
			r.t.Fatalf("the model was sent %.2000q, want results holding %q", results, fragments)
		}
	}
}

// WantWaiting requires that a run waits for one approval, and returns it.
func (r *Rig) WantWaiting(view run.View) run.Approval {
	r.t.Helper()
	if view.Status != run.Waiting || len(view.WaitingFor) != 1 {
		r.t.Fatalf("the run is %s (%s %v), waiting for %+v; want one approval", view.Status, view.Reason, view.Error, view.WaitingFor)
	}
	return view.WaitingFor[0]
}
