// Package quota limits how fast each user and each tenant may use the harness.
// It is pure, apart from reading its file: the journal keeps the counts.
package quota

import (
	"fmt"
	"time"

	"interlock/shared/actor"
	"interlock/shared/digest"
	"interlock/shared/fault"
)

// Measure is what a quota counts.
type Measure string

// The measures. Spend is in millionths of a US dollar.
const (
	Runs      Measure = "runs"
	ToolCalls Measure = "tool_calls"
	Spend     Measure = "model_usd"
)

// Use is an amount of each measure.
type Use map[Measure]int64

// Quota is a limit on one measure in each window of time.
type Quota struct {
	// Tenant makes a tenant's users share one count. Otherwise each has their own.
	Tenant  bool
	Measure Measure
	Limit   int64
	Window  time.Duration
}

// Set is every quota of a deployment.
type Set []Quota

// Counter names the count that a caller's use goes into.
func (q Quota) Counter(caller actor.Actor) string {
	user := "user " + caller.ID
	if q.Tenant {
		user = ""
	}
	return digest.Of(caller.Tenant, user, string(q.Measure), q.Window.String())
}

// Shards is how many items share the count. Writers that race on different shards
// can each take the last place, so a small limit, which can never be hot, has only one.
func (q Quota) Shards() int {
	const perShard, most, cent = 100, 16, 10_000
	units := q.Limit
	if q.Measure == Spend {
		units /= cent
	}
	return int(min(most, 1+units/perShard))
}

// Start is when the window that holds an instant began.
func (q Quota) Start(at time.Time) time.Time { return at.UTC().Truncate(q.Window) }

func (q Quota) String() string {
	limit, owner := fmt.Sprintf("%d runs", q.Limit), "user"
	switch q.Measure {
	case ToolCalls:
		limit = fmt.Sprintf("%d tool calls", q.Limit)
	case Spend:
		limit = fmt.Sprintf("$%g of model use", float64(q.Limit)/1e6)
	}
	if q.Tenant {
		owner = "tenant"
	}
	return fmt.Sprintf("the %s's limit of %s per %s", owner, limit, q.Window)
}

// Room is what a caller has left under the tightest of some quotas.
type Room struct {
	Left int64
	// Full is a quota with nothing left, if there is one: the last to start again, at Until.
	Full  *Quota
	Until time.Time
}

// CodeLimited is the code of a refusal, and of a hold, for want of room.
const CodeLimited = "rate_limited"

// Refusal is the error for a new run, if there is no room for it.
func (r Room) Refusal(now time.Time) error {
	if r.Full == nil {
		return nil
	}
	refusal := fault.New(fault.Usage, CodeLimited, "%s is used up until %s", r.Full, r.Until.Format(time.RFC3339))
	refusal.RetryAfter = r.Until.Sub(now)
	return refusal
}

// Narrow returns the room that is left once another quota is considered.
func (r Room) Narrow(q Quota, used int64, now time.Time) Room {
	r.Left = min(r.Left, q.Limit-used)
	if until := q.Start(now).Add(q.Window); used >= q.Limit && until.After(r.Until) {
		r.Full, r.Until = &q, until
	}
	return r
}
