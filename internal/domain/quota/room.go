package quota

import (
	"maps"
	"math"
	"time"

	"interlock/shared/fault"
)

// Room is what a caller has left under some quotas. The zero value is unlimited.
type Room struct {
	left Use
	// Full is a quota with nothing left, if there is one: the last to start again, at Until.
	Full  *Quota
	Until time.Time
}

// Left is what the tightest quota on a measure allows.
func (r Room) Left(measure Measure) int64 {
	if left, limited := r.left[measure]; limited {
		return left
	}
	return math.MaxInt64
}

// Refusal is the error for a new run, if there is no room for it.
func (r Room) Refusal(now time.Time) error {
	if r.Full == nil {
		return nil
	}
	refusal := fault.New(fault.Usage, fault.CodeRateLimited, "%s is used up until %s", r.Full, r.Until.Format(time.RFC3339))
	refusal.RetryAfter = r.Until.Sub(now)
	return refusal
}

// Narrow returns the room that is left once another quota is considered, of which a lane has used so much.
func (r Room) Narrow(q Quota, used int64, now time.Time) Room {
	left := Use{}
	maps.Copy(left, r.left)
	left[q.Measure] = min(r.Left(q.Measure), q.perLane()-used)
	r.left = left
	if until := q.Start(now).Add(q.Window); used >= q.perLane() && until.After(r.Until) {
		r.Full, r.Until = &q, until
	}
	return r
}

// Backlogged is the refusal of a new run, from a user whose earlier ones fill a quota on QueuedRuns.
func Backlogged(q Quota) error {
	refusal := fault.New(fault.Usage, fault.CodeRateLimited, "%s is used up until some of them end", q)
	refusal.RetryAfter = 5 * time.Second
	return refusal
}
