// Package quota limits how much of the harness each user and each tenant may use.
// It is pure, apart from reading its file: the journal keeps the counts.
package quota

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"interlock/internal/base/digest"
	"interlock/shared/actor"
)

// Measure is what a quota counts.
type Measure string

// The measures. Spend is in millionths of a US dollar.
const (
	Runs      Measure = "runs"
	ToolCalls Measure = "tool_calls"
	Spend     Measure = "model_usd"
)

// These measure what a user has at one moment, so their quotas have no window.
const (
	QueuedRuns    Measure = "queued_runs"
	OpenApprovals Measure = "open_approvals"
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

// builtIn is in force unless limits.yaml gives another figure for the same measure and window.
// Each leaves room for one user to have a file of 10,000 reports triaged.
func builtIn() Set {
	const dollar = 1_000_000
	return Set{
		{Measure: Runs, Limit: 20_000, Window: time.Hour},
		{Measure: Spend, Limit: 10 * dollar, Window: time.Minute},
		{Measure: Spend, Limit: 200 * dollar, Window: 24 * time.Hour},
		{Measure: QueuedRuns, Limit: 500},
		{Measure: OpenApprovals, Limit: 50},
	}
}

// Of returns the quota on a measure that has no window, if there is one.
func (s Set) Of(measure Measure) (Quota, bool) {
	i := slices.IndexFunc(s, func(q Quota) bool { return q.Measure == measure })
	if i < 0 {
		return Quota{}, false
	}
	return s[i], true
}

// Negligible reports whether some use is under a hundredth of every limit, and so can be counted later. A run never is.
func (s Set) Negligible(use Use) bool {
	return use[Runs] == 0 && !slices.ContainsFunc(s, func(q Quota) bool { return !q.Negligible(use[q.Measure]) })
}

// Negligible reports whether an amount is under a hundredth of the limit.
func (q Quota) Negligible(amount int64) bool { return amount*100 < q.perLane() }

func (q Quota) sameCount(other Quota) bool {
	return q.Tenant == other.Tenant && q.Measure == other.Measure && q.Window == other.Window
}

// Counter names the count that a caller's use goes into.
func (q Quota) Counter(caller actor.Actor) string {
	user := "user " + caller.ID
	if q.Tenant {
		user = ""
	}
	return digest.Of(caller.Tenant, user, string(q.Measure), q.Window.String())
}

// units is the limit in runs, calls or cents.
func (q Quota) units() int64 {
	const cent = 10_000
	if q.Measure == Spend {
		return q.Limit / cent
	}
	return q.Limit
}

// Shards is how many items share a lane's count. Writers that race on different shards
// can each take the last place, so a small limit, which can never be hot, has only one.
func (q Quota) Shards() int {
	const perShard, most = 100, 16
	return int(min(most, 1+q.units()/perShard))
}

// Lanes is how many equal parts the limit has, each with a count of its own. A run is held to one of them.
// Only a limit that allows more than one key can serve has several.
func (q Quota) Lanes() int {
	const perSecond, most = 100, 64
	return int(min(most, max(1, q.units()/perSecond/max(1, int64(q.Window/time.Second)))))
}

func (q Quota) perLane() int64 { return q.Limit / int64(q.Lanes()) }

// Start is when the window that holds an instant began.
func (q Quota) Start(at time.Time) time.Time { return at.UTC().Truncate(q.Window) }

func (q Quota) String() string {
	limit, owner := "", "user"
	switch q.Measure {
	case Runs:
		limit = fmt.Sprintf("%d runs", q.Limit)
	case QueuedRuns:
		return fmt.Sprintf("the user's limit of %d runs that are queued or being worked on", q.Limit)
	case OpenApprovals:
		return fmt.Sprintf("the user's limit of %d open approvals", q.Limit)
	case ToolCalls:
		limit = fmt.Sprintf("%d tool calls", q.Limit)
	case Spend:
		limit = "$" + strconv.FormatFloat(float64(q.Limit)/1e6, 'f', -1, 64) + " of model use"
	}
	if q.Tenant {
		owner = "tenant"
	}
	return fmt.Sprintf("the %s's limit of %s per %s", owner, limit, q.Window)
}
