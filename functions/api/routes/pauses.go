package routes

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"interlock/internal/state/decision"
	"interlock/internal/state/desk"
	"interlock/internal/state/sweeper"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// PauseRequest is the body of a pause.
type PauseRequest struct {
	decision.Target
	Reason string `json:"reason,omitempty"`
}

// Pauses is the answer of every pause route: what is paused now.
type Pauses struct {
	Pauses []decision.Pause `json:"pauses"`
}

func (a api) listPauses(r *http.Request, _ actor.Actor) (reply, error) {
	pauses, err := a.Decisions.Pauses(r.Context())
	return ok(Pauses{pauses}), err
}

func (a api) pause(r *http.Request, caller actor.Actor) (reply, error) {
	body, err := readBody[PauseRequest](r)
	if err == nil {
		err = a.checkPause(body)
	}
	if err == nil {
		err = a.Decisions.Pause(r.Context(), decision.Pause{Target: body.Target, Reason: body.Reason, By: caller.ID, At: a.now()})
	}
	if err != nil {
		return reply{}, err
	}
	a.Log.Warn("paused", "scope", body.Scope, "name", body.Name)
	return a.listPauses(r, caller)
}

// checkPause refuses a mistyped name, which would stop nothing while the operator thought otherwise.
func (a api) checkPause(p PauseRequest) error {
	known := map[decision.Scope][]string{
		decision.Tool: slices.Sorted(maps.Keys(a.Tools)), decision.Agent: slices.Sorted(maps.Keys(a.Agents)), decision.Tenant: {p.Name},
	}
	switch names, isScope := known[p.Scope]; {
	case !isScope || strings.TrimSpace(p.Name) == "":
		return fault.New(fault.Validation, "invalid_field", `give a "name", and a "scope" of "tool", "agent" or "tenant"`)
	case !slices.Contains(names, p.Name):
		return fault.New(fault.Validation, "invalid_field", "there is no %s %.80q; there are %q", p.Scope, p.Name, names)
	case utf8.RuneCountInString(p.Reason) > desk.MaxReason || (actor.Actor{ID: "-", Tenant: p.Name}).Validate() != nil:
		return fault.New(fault.Validation, "too_large", `"reason" can be %d characters, and "name" 8 KiB`, desk.MaxReason)
	default:
		return nil
	}
}

func (a api) resume(r *http.Request, caller actor.Actor) (reply, error) {
	target, err := readBody[decision.Target](r)
	if err != nil {
		return reply{}, err
	}
	paused, err := a.Decisions.Paused(r.Context())
	if err != nil {
		return reply{}, err
	}
	if !paused.Has(target) {
		return reply{}, fault.New(fault.NotFound, "not_paused", "the %.20s %.80q is not paused", target.Scope, target.Name)
	}
	if err := a.Decisions.Resume(r.Context(), target); err != nil {
		return reply{}, err
	}
	a.Log.Warn("resumed", "scope", target.Scope, "name", target.Name)
	a.wakePaused(r.Context())
	return a.listPauses(r, caller)
}

// wakePaused only saves the paused runs their wait, since every one of them is due soon.
func (a api) wakePaused(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	all := sweeper.Sweeper{Journal: a.Journal, Queue: a.Queue}
	if _, err := all.Sweep(ctx, a.now().Add(decision.PauseRecheck)); err != nil {
		a.Log.Warn("some paused runs were not woken; the sweep will wake them")
	}
}
