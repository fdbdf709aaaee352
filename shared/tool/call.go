package tool

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"time"

	"interlock/shared/actor"
	"interlock/shared/contract"
)

// Call is what the harness vouches for. The model can set none of it.
type Call struct {
	Actor actor.Actor
	// IdempotencyKey is the same on every attempt at one effect. Send it
	// downstream, and leave it where Reconcile can find it. It is empty for reads and in Prepare.
	IdempotencyKey string
	// FirstSent is the earliest that the effect can have happened.
	FirstSent time.Time

	pinned string
	ledger ledger
	log    *slog.Logger
}

// Log is for what an operator should know and a caller must not. Its lines name the run and the tool. Give it nobody's text.
func (c Call) Log() *slog.Logger { return cmp.Or(c.log, slog.Default()) }

// Pinned decodes the Plan.Pinned that the call was granted on.
func Pinned[T any](call Call) (pinned T, err error) {
	err = json.Unmarshal([]byte(call.pinned), &pinned)
	return pinned, err
}

// Plan is what Prepare learned.
type Plan struct {
	// Facts has the type of Spec.Facts. Policy sees its JSON form as context.facts.
	Facts any
	// Tenant owns the resource. Under contract.ByResource, a caller from any other is refused.
	Tenant string
	// Preview tells an approver what would happen.
	Preview string
	// Pinned is what Execute must keep to, such as the records that were previewed. If it
	// changes, a dry run or an approval no longer holds. As JSON it can be 16 KiB. Optional.
	Pinned any
	// Refusal is a failed precondition. Unlike an error from Prepare, it is kept
	// from a caller whom policy denies, and a repeat of a finished effect overrides it.
	Refusal *contract.Error
}

// Finding is what the downstream says about an attempt. The zero value is "not there".
type Finding[Out any] struct {
	// Happened is the output of an effect that took place.
	Happened *Out
	// Failed is set if the attempt arrived and came to nothing, for good.
	Failed *contract.Error
	// Partly is set if an effect of several steps stopped between two. While
	// Effect.DownstreamKey lasts, Execute is called again to finish it; otherwise a person is asked.
	Partly bool
}

// First makes a finding of a search for the effect.
func First[Out any](matches []Out, err error) (Finding[Out], error) {
	if err != nil || len(matches) == 0 {
		return Finding[Out]{}, err
	}
	return Finding[Out]{Happened: &matches[0]}, nil
}
