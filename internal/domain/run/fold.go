package run

import (
	"cmp"
	"fmt"
	"maps"

	"interlock/internal/base/redact"
	"interlock/shared/contract"
)

// Apply folds in the next event. It refuses one that cannot follow those before it.
func (s *State) Apply(e Event) error {
	kind := e.Kind()
	if err := s.admit(e, kind); err != nil {
		return err
	}
	if kind != EventSalvaged {
		s.account(e)
	}
	call := s.CallOf(e)
	if call != nil && kind != EventScreened {
		call.ChangedAt, call.Version, call.Attempt = e.At, cmp.Or(e.Version, call.Version), cmp.Or(e.Attempt, call.Attempt)
	}
	switch kind {
	case EventAccepted:
		s.accept(e)
	case EventStarted:
		s.start(e)
	case EventRecovered:
		s.Recoveries, s.Asking = s.Recoveries+1, false
	case EventParked:
		s.Parked = true
	case EventHeld, EventReleased:
		s.Hold = e.Held
	case EventStopping:
		s.Stopping, s.Parked, s.Hold = e.Stopping, false, nil
	case EventSalvaged:
		s.salvage(*e.Salvaged, e.At)
	case EventFinished:
		s.Ending, s.Hold = e.Finished, nil
	case EventAsked:
		s.applyAttempt(*e.Asked)
	case EventReplied:
		s.applyReply(*e.Replied, e.At)
	case EventFailed:
		s.applyFailure(*e.Failed, e.At)
	case EventCompacted:
		s.applyCompaction(*e.Compacted)
	case EventRuled:
		call.Ruling, call.Rulings, call.Begun = e.Ruled, append(call.Rulings, e.Ruled), false
	case EventDecided:
		call.decide(e)
		s.Parked = false
	case EventDeferred:
		call.putOff(e)
		s.outlivedTry()
	case EventResolved:
		s.resolve(call, e)
	case EventScreened:
		call.Screening = e.Screened
	case EventRepeated:
		call.Repeats, call.Name = e.Repeated, e.Repeated.Tool
	case EventWithdrawn:
		call.Withdrawn, s.Parked = true, false
	case EventJoined:
		call.JoinedAt = *e.Joined
	case EventDelegated:
		call.Child = *e.Delegated
	case EventReferred:
		call.refer(e.Referred)
	case EventSettled:
		call.Settlement, call.ShownSettlement, call.Return = e.Settled, e.ShownOutcome(), cmp.Or(e.Returned, call.Return)
	}
	return nil
}

// admit says why an event cannot come next, if it cannot.
func (s *State) admit(e Event, kind EventKind) error {
	call := s.CallOf(e)
	ofRun := e.Call == 0 && !s.AcceptedAt.IsZero() && s.Ending == nil
	ofModel := ofRun && s.Start != nil && len(s.Open()) == 0
	ofOpenCall := call != nil && call.Outcome == nil && s.Ending == nil
	ofEndedCall := call != nil && call.Outcome != nil
	var fits bool
	switch kind {
	case EventAccepted:
		fits = e.Call == 0 && s.AcceptedAt.IsZero()
	case EventSalvaged:
		fits = true
	case EventStarted, EventRecovered, EventParked, EventHeld, EventReleased, EventFinished:
		fits = ofRun
	case EventStopping:
		fits = ofRun && (e.Stopping.Error != nil || e.Stopping.Reason == Cancelled)
	case EventAsked:
		fits = ofModel && e.Asked.Cut.Steps <= len(s.Steps)
	case EventReplied:
		fits = ofModel
	case EventFailed:
		fits = ofModel && e.Failed.Error != nil
	case EventCompacted:
		fits = ofModel && e.Compacted.Steps <= len(s.Steps)
	case EventRuled, EventDeferred, EventResolved, EventRepeated, EventWithdrawn, EventJoined, EventDelegated:
		fits = ofOpenCall
	case EventDecided:
		fits = ofOpenCall && call.Approval() != nil
	case EventScreened:
		fits = ofEndedCall && s.Ending == nil
	case EventReferred:
		fits = ofEndedCall && call.Uncertain() && call.Ticket() != nil
	case EventSettled:
		fits = ofEndedCall && call.Final().Status != contract.Rejected && (call.Ticket() != nil || call.Return != nil)
	}
	if !fits || e.At.IsZero() {
		return fmt.Errorf("an event of the kind %q cannot come here", kind)
	}
	return nil
}

// worked reports whether the time before an event was work. A failed try, or anything short of a reply while held, is waiting out an outage.
func (s *State) worked(e Event) bool {
	failedTry := e.Deferred != nil || (e.Failed != nil && !e.Failed.OutOfTime)
	return e.Replied != nil || e.Compacted != nil || (s.Hold == nil && !failedTry)
}

// account adds what any event can bring.
func (s *State) account(e Event) {
	if s.worked(e) {
		s.Active += e.Took
	}
	s.Intervened = s.Intervened || e.Parked != nil || e.Decided != nil || e.Referred != nil
	if s.Placeholders == nil && len(e.Shown.Placeholders) > 0 {
		s.Placeholders = redact.Table{}
	}
	maps.Copy(s.Placeholders, e.Shown.Placeholders)
}

func (s *State) start(e Event) {
	s.Start = e.Started
	s.Opening = *cmp.Or(e.Shown.Opening, &Opening{Input: s.Request.Input, UntrustedInput: s.Request.UntrustedInput})
	if s.Request.Order != nil {
		s.applyOrder(*s.Request.Order, e.At)
	}
}

func (s *State) accept(e Event) {
	s.Request, s.AcceptedAt, s.RequestedAt = *e.Accepted, e.At, e.At
	if delegation := s.Request.Delegation; delegation != nil {
		s.RequestedAt = delegation.RequestedAt
	} else if !e.Arrival.At.IsZero() && e.Arrival.At.Before(e.At) {
		s.RequestedAt = e.Arrival.At
	}
}
