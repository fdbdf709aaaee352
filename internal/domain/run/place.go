package run

import (
	"time"

	"interlock/shared/fault"
)

// PlaceOf is a call's place in the order of requests, which decides between two that set one state.
// A run's own writes are made in order and can share a place, but one that it left to another run's approval must come before the rest.
func (s *State) PlaceOf(call *Call) time.Time {
	if !call.JoinedAt.IsZero() {
		return call.JoinedAt
	}
	place := s.RequestedAt
	for earlier := range s.AllCalls() {
		if earlier == call {
			break
		}
		place = place.Add(time.Duration(earlier.joins()) * time.Nanosecond)
	}
	return place
}

// joins counts the writes that a call, or its sub-agent, left to another run's approval.
func (c *Call) joins() (n int) {
	if c.Return != nil {
		for _, entry := range c.Return.Actions {
			if entry.Code == fault.CodePending {
				n++
			}
		}
	}
	if c.Outcome != nil && c.Outcome.Error != nil && c.Outcome.Error.Code == fault.CodePending {
		n++
	}
	return n
}
