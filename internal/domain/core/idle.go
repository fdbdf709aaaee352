package core

import (
	"time"

	"interlock/internal/domain/run"
)

// longOutage is enough failures for the back-off to be at its longest, so that counting more changes nothing.
const longOutage = 12

// Footing is what a failed try in a long outage could change, but for when the next is due. It is zero outside one.
type Footing struct {
	held       string
	usage      run.Usage
	recoveries int
	ruling     *run.Ruling
	begun      bool
	doubtedAt  time.Time
}

// FootingOf returns a run's.
func FootingOf(s *run.State) Footing {
	if s.Hold == nil || !s.Hold.Retrying {
		return Footing{}
	}
	f, failures := Footing{held: s.Hold.Code, usage: s.Usage, recoveries: s.Recoveries}, len(s.Setbacks)
	if open := s.Open(); len(open) > 0 {
		f.ruling, f.begun, f.doubtedAt, failures = open[0].Ruling, open[0].Ticket() != nil && open[0].Begun, open[0].DoubtedAt, open[0].Deferrals
	}
	if failures < longOutage {
		return Footing{}
	}
	return f
}

// OnlyTries reports whether an event can be part of a try that changes nothing.
func OnlyTries(e run.Event) bool {
	return len(e.Shown.Placeholders) == 0 && (e.Asked != nil || e.Failed != nil || e.Deferred != nil || (e.Ruled != nil && e.Ruled.Ticket != nil))
}
