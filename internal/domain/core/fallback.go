package core

import (
	"time"

	"interlock/internal/domain/run"
)

const (
	// outageTimeouts make an outage sooner than other failures do, since each takes minutes of the run's active time.
	outageTimeouts = 2
	// fallbackSpell is how long after the pinned model's latest failure a fallback that answers is kept to.
	fallbackSpell = time.Minute
)

// on returns the frame as it is for a call to the fallback model with an ID, or to the pinned one if that is empty.
func (f Frame) on(fallback string) Frame {
	if fallback != "" && f.Spec.Fallback != nil {
		state := *f.State
		state.Window = state.FallbackWindow
		f.State, f.Spec, f.fallback = &state, f.Spec.On(*f.Spec.Fallback), fallback
	}
	return f
}

// fallbackCall returns the call to make to the fallback model, if it is its turn and it can take one.
// In an outage each failure of the pinned model is followed at once by a call to the fallback. If that fails too, the run backs off.
func (f Frame) fallbackCall() (ask Ask, ok bool) {
	s := f.State
	outage := s.Outage.Failures >= modelTries || s.Outage.Timeouts >= outageTimeouts
	if f.Spec.Fallback == nil || !outage || s.FallbackRefused || f.screening().Calls != nil {
		return ask, false
	}
	turn := f.Now.Sub(s.Outage.At) < fallbackSpell
	if n := len(s.Setbacks); n > 0 {
		turn = !s.Setbacks[n-1].Fallback && !s.Setbacks[n-1].Screening
	}
	if !turn {
		return ask, false
	}
	ask, ending := f.on(f.Spec.Fallback.Model).nextCall()
	return ask, ending == nil
}

// byModel marks the end of a model call with the fallback that it was made to, if it was.
func (f Frame) byModel(e run.Event) run.Event {
	e.Fallback = f.State.Attempt.Fallback
	return e
}
