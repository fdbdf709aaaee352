package core

import (
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/model"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// Uses returns what an event that is about to be applied counts towards quotas.
func (f Frame) Uses(e run.Event) (quota.Measure, int64) {
	switch {
	case e.Asked != nil && f.uncounted():
		return quota.Runs, 1
	case e.Replied != nil:
		return quota.Spend, e.Replied.CostMicroUSD
	case e.Compacted != nil:
		return quota.Spend, e.Compacted.CostMicroUSD
	case e.Failed != nil && e.Failed.Kind == model.Lost && !e.Failed.Screening:
		return quota.Spend, f.State.Attempt.CostMicroUSD
	case e.Ruled != nil && len(f.State.CallOf(e).Rulings) == 0:
		return quota.ToolCalls, 1
	default:
		return "", 0
	}
}

// Releases returns the charges that an event frees: those of a grant of which the tool says that it did nothing, or has since failed.
// An effect that another call made stays charged to that one, and is freed if it fails.
func (f Frame) Releases(e run.Event) []ceiling.Charge {
	var status contract.Status
	switch {
	case e.Deferred != nil:
		status = e.Deferred.Status
	case e.Resolved != nil:
		status = e.Resolved.Status
	case e.Settled != nil:
		status = e.Settled.Status
	}
	if (status != contract.Rejected && status != contract.AlreadyApplied) || f.State.CallOf(e).Ruling == nil {
		return nil
	}
	return f.State.CallOf(e).Ruling.Charges
}
