package core

import (
	"time"

	"interlock/internal/domain/run"
)

// longOutage is enough failures for the back-off to be at its longest, so that counting more changes nothing.
const longOutage = 12

// outageMark is what a failed try in a long outage could change, but for when the next is due. It is zero outside one.
type outageMark struct {
	held       string
	usage      run.Usage
	recoveries int
	ruling     *run.Ruling
	begun      bool
	doubtedAt  time.Time
}

// onlyTries reports whether an event can be part of a try that changes nothing.
func onlyTries(e run.Event) bool {
	return len(e.Shown.Placeholders) == 0 && (e.Asked != nil || e.Failed != nil || e.Deferred != nil || (e.Ruled != nil && e.Ruled.Ticket != nil))
}

func outageMarkOf(s *run.State) outageMark {
	if s.Hold == nil || !s.Hold.Retrying {
		return outageMark{}
	}
	mark := outageMark{held: s.Hold.Code, usage: s.Usage, recoveries: s.Recoveries}
	failures := len(s.ModelFailures)
	if open := s.Open(); len(open) > 0 {
		mark.ruling, mark.doubtedAt, failures = open[0].Ruling, open[0].DoubtedAt, open[0].Deferrals
		mark.begun = open[0].Ticket() != nil && open[0].Begun
	}
	if failures < longOutage {
		return outageMark{}
	}
	return mark
}
