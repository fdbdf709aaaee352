package routes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

// getSpending finds the totals through today's latest effects, since a total's key is a hash of whose it is.
func (h *handler) getSpending(ctx context.Context, _ api.None) (out api.Spending, err error) {
	today := journal.Filter{Page: journal.Page{Limit: maxLimit}, Since: h.Now().Truncate(24 * time.Hour), NewestFirst: true}
	effects, next, err := h.Journal.Index.Made(ctx, today, "", agent.LongestAge(h.Agents))
	if err != nil {
		return out, err
	}
	states, err := h.Journal.States(ctx, effects)
	if err != nil {
		return out, err
	}
	out.Moved, out.Partial = map[string]int64{}, next != "" && len(effects) > 0 && !effects[len(effects)-1].At.Before(today.Since)
	gauges := map[ceiling.Charge]views.Gauge{}
	for i, state := range states {
		if call := state.Write(effects[i].ID); call != nil && call.Ticket() != nil {
			if amount, currency := h.Tools[call.Name].Money(contract.Fields(call.Ruling.Arguments)); currency != "" {
				out.Moved[currency] += amount
			}
			maps.Copy(gauges, h.gaugesOf(state, call))
		}
	}
	out.Ceilings, err = h.fullest(ctx, gauges)
	return out, err
}

// gaugesOf returns the totals that a write would go into today, by a charge that names no more than the total.
func (h *handler) gaugesOf(state *run.State, call *run.Call) map[ceiling.Charge]views.Gauge {
	a, _ := h.Agents.Get(state.Request.Agent) // One that is gone has no ceilings.
	write := ceiling.Write{Tool: a.Tools[call.Name], Actor: state.Request.Actor, Arguments: call.Ruling.Arguments, At: h.Now()}
	gauges := map[ceiling.Charge]views.Gauge{}
	for _, c := range a.Ceilings {
		if c.Covers(write.Tool.Name) {
			charge := c.Charge(write)
			gauge := views.Gauge{Ceiling: c.Name, Tenant: write.Actor.Tenant, Per: c.Per, Daily: c.Daily, Limit: charge.Limit}
			if c.Money != nil {
				_, gauge.Currency = write.Tool.Money(contract.Fields(write.Arguments))
			}
			gauges[ceiling.Charge{Total: charge.Total}] = gauge
		}
	}
	return gauges
}

func (h *handler) fullest(ctx context.Context, gauges map[ceiling.Charge]views.Gauge) ([]views.Gauge, error) {
	charges := slices.Collect(maps.Keys(gauges))
	totals, err := h.Journal.Limits.Totals(ctx, charges)
	most := map[views.Gauge]int64{}
	for i, charge := range charges {
		most[gauges[charge]] = max(most[gauges[charge]], totals[i])
	}
	filled := []views.Gauge{}
	for gauge, used := range most {
		gauge.Used = used
		filled = append(filled, gauge)
	}
	slices.SortFunc(filled, func(a, b views.Gauge) int {
		return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Ceiling, b.Ceiling), cmp.Compare(a.Currency, b.Currency))
	})
	return filled, err
}
