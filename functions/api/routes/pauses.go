package routes

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"interlock/internal/domain/pause"
	"interlock/internal/state/approvals"
	"interlock/internal/state/sweeper"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

func (h *handler) listPauses(ctx context.Context, _ api.None) (api.Pauses, error) {
	pauses, err := h.Decisions.Pauses(ctx)
	return api.Pauses{Pauses: pauses}, err
}

// listOwnPauses leaves out other tenants, and what operators wrote for each other.
func (h *handler) listOwnPauses(ctx context.Context, _ api.None) (api.PausedTargets, error) {
	if h.EndUsersOnly {
		return api.PausedTargets{}, errNoRoute()
	}
	pauses, err := h.Decisions.Pauses(ctx)
	own := api.PausedTargets{Paused: []pause.Target{}}
	for _, p := range pauses {
		if p.Scope != pause.Tenant || p.Name == h.caller.Tenant {
			own.Paused = append(own.Paused, p.Target)
		}
	}
	return own, err
}

func (h *handler) pause(ctx context.Context, in api.With[api.PauseRequest]) (api.Pauses, error) {
	err := h.checkPause(in.Body)
	if err == nil {
		err = h.Decisions.Pause(ctx, pause.Pause{Target: in.Body.Target, Reason: in.Body.Reason, By: h.caller.ID, At: h.Now()})
	}
	if err != nil {
		return api.Pauses{}, err
	}
	h.Log.Warn("paused", "scope", in.Body.Scope, "name", in.Body.Name)
	return h.listPauses(ctx, api.None{})
}

// checkPause refuses a mistyped name, which would stop nothing while the operator thought otherwise.
func (h *handler) checkPause(p api.PauseRequest) error {
	known := map[pause.Scope][]string{
		pause.Tool: slices.Sorted(maps.Keys(h.Tools)), pause.Agent: h.Agents.Names(), pause.Tenant: {p.Name},
	}
	switch names, isScope := known[p.Scope]; {
	case !isScope || strings.TrimSpace(p.Name) == "":
		return fault.New(fault.Validation, fault.CodeInvalidField, `give a "name", and a "scope" of "tool", "agent" or "tenant"`)
	case !slices.Contains(names, p.Name):
		return fault.New(fault.Validation, fault.CodeInvalidField, "there is no %s %.80q; there are %q", p.Scope, p.Name, names)
	case utf8.RuneCountInString(p.Reason) > approvals.MaxReason || (actor.Actor{ID: "-", Tenant: p.Name}).Validate() != nil:
		return fault.New(fault.Validation, fault.CodeTooLarge, `"reason" can be %d characters, and "name" 8 KiB`, approvals.MaxReason)
	default:
		return nil
	}
}

func (h *handler) resume(ctx context.Context, in api.With[pause.Target]) (api.Pauses, error) {
	target := in.Body
	paused, err := h.Decisions.Paused(ctx)
	if err == nil && !paused.Has(target) {
		err = fault.New(fault.NotFound, "not_paused", "the %.20s %.80q is not paused", target.Scope, target.Name)
	}
	if err == nil {
		err = h.Decisions.Resume(ctx, target)
	}
	if err != nil {
		return api.Pauses{}, err
	}
	h.Log.Warn("resumed", "scope", target.Scope, "name", target.Name)
	h.wakePaused(ctx)
	return h.listPauses(ctx, api.None{})
}

// wakePaused only saves the paused runs their wait, since every one of them is due soon.
func (h *handler) wakePaused(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	all := sweeper.Sweeper{Journal: h.Journal, Queue: h.Queue}
	if _, err := all.Sweep(ctx, h.Now().Add(pause.Recheck)); err != nil {
		h.Log.Warn("some paused runs were not woken; the sweep will wake them")
	}
}
