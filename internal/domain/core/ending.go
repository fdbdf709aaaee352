package core

import (
	"fmt"
	"slices"

	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// maxRecoveries ends a run that kills every worker that takes it up.
const maxRecoveries = 8

func end(reason run.Reason, category fault.Category, code, format string, args ...any) *run.Ending {
	return &run.Ending{Reason: reason, Error: fault.New(category, code, format, args...)}
}

// ending returns why the run must stop now, if it must.
func (f Frame) ending() *run.Ending {
	s, bounds := f.State, f.Spec.Bounds
	if ending := f.replyEnding(); ending != nil {
		return ending
	}
	switch {
	case slices.ContainsFunc(s.Calls(), unsure):
		return needsHuman()
	case s.Recoveries >= maxRecoveries:
		return end(run.Failed, fault.Infrastructure, "worker_lost", "%d workers in a row died at the same point", s.Recoveries)
	case !f.Now.Before(f.expiry()):
		return end(run.TimeLimit, fault.Usage, "age_limit", "the run is older than %s%s", bounds.Age, heldBy(s.Hold))
	case s.Active >= bounds.ActiveTime:
		return end(run.TimeLimit, fault.Usage, "active_time_limit", "the run has worked for more than %s", bounds.ActiveTime)
	case len(s.Open()) > 0:
		return nil
	case s.Request.Order != nil:
		return orderEnding(*s.Calls()[0].Outcome)
	}
	if n := len(s.Setbacks); n > 0 && s.Setbacks[n-1].Kind == model.Final && !s.Setbacks[n-1].Fallback {
		return &run.Ending{Reason: run.Failed, Error: s.Setbacks[n-1].Error}
	}
	if ending := f.stall(); ending != nil {
		return ending
	}
	if s.Usage.Steps >= bounds.Steps {
		return end(run.StepLimit, fault.Usage, "step_limit", "the run has used its %d steps", bounds.Steps)
	}
	return nil
}

func heldBy(hold *run.Hold) string {
	if hold == nil {
		return ""
	}
	return fmt.Sprintf(", and was held by %s (%s)", hold.Code, hold.Message)
}

// windDown gives every open call its one result, then finishes. A granted write
// may have happened, so only its tool can say what that result is.
func (f Frame) windDown() Action {
	s := f.State
	open := s.Open()
	if len(open) == 0 {
		if slices.ContainsFunc(s.Calls(), unsure) {
			return Record{run.Event{Finished: needsHuman()}}
		}
		return Record{run.Event{Finished: s.Stopping}}
	}
	switch call := open[0]; {
	case call.Child != "":
		return f.join(call)
	case call.Ticket() == nil:
		return Record{Resolve(call, run.Skipped())}
	case s.Recoveries >= 2*maxRecoveries:
		return Record{Resolve(call, contract.Unknown(contract.NeedsHuman))}
	case f.Now.Before(call.Deferral.RetryAt):
		return Sleep{call.Deferral.RetryAt}
	default:
		return Reconcile{call}
	}
}

func orderEnding(outcome contract.Outcome) *run.Ending {
	if outcome.Applied() {
		return &run.Ending{Reason: run.FinalAnswer, Output: defaultOutput("The effect is undone.")}
	}
	return end(run.Failed, outcome.Error.Category, outcome.Error.Code, "%s", outcome.Error.SafeMessage)
}

func needsHuman() *run.Ending {
	return end(run.NeedsHuman, fault.Infrastructure, "outcome_unknown",
		"an effect may or may not have happened; a person has been asked to check the downstream system")
}

// Salvaged is the ending of a run whose records are damaged.
func Salvaged(s *run.State, cause *fault.Error) run.Ending {
	if len(s.Referrals()) == 0 {
		return run.Ending{Reason: run.Failed, Error: cause}
	}
	ending := needsHuman()
	ending.Error.Message += "; " + cause.Message
	return *ending
}
