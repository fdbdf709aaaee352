package core

import (
	"encoding/json"
	"fmt"
	"slices"

	"interlock/internal/domain/model"
	"interlock/internal/domain/prompt"
	"interlock/internal/domain/reply"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// maxRecoveries ends a run that kills every worker that takes it up.
const maxRecoveries = 8

// ending returns why the run must stop now, if it must.
func (f Frame) ending() *run.Ending {
	s, bounds := f.State, f.Spec.Bounds
	if ending := f.replies().Ending(); ending != nil {
		return ending
	}
	switch {
	case slices.ContainsFunc(s.Calls(), unsure):
		return needsHuman()
	case s.Recoveries >= maxRecoveries:
		return run.End(run.Failed, fault.Infrastructure, fault.CodeWorkerLost, "%d workers in a row died at the same point", s.Recoveries)
	case !f.Now.Before(f.expiry()):
		return run.End(run.TimeLimit, fault.Usage, "age_limit", "the run is older than %s%s", bounds.Age, heldBy(s.Hold))
	case s.Active >= bounds.ActiveTime:
		return run.End(run.TimeLimit, fault.Usage, "active_time_limit", "the run has worked for more than %s", bounds.ActiveTime)
	case len(s.Open()) > 0:
		return nil
	case s.Request.Compensates():
		return compensationEnding(*s.Calls()[0].Outcome)
	}
	if ending := f.handedOff(); ending != nil {
		return ending
	}
	if n := len(s.ModelFailures); n > 0 && s.ModelFailures[n-1].Kind == model.Final && !s.ModelFailures[n-1].Fallback {
		return &run.Ending{Reason: run.Failed, Error: s.ModelFailures[n-1].Error}
	}
	if s.Request.Direct() {
		return f.directEnding()
	}
	if ending := f.stall(); ending != nil {
		return ending
	}
	if s.Usage.Steps >= bounds.Steps {
		return run.End(run.StepLimit, fault.Usage, "step_limit", "the run has used its %d steps", bounds.Steps)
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
			return record{run.Event{Finished: needsHuman()}}
		}
		return record{run.Event{Finished: s.Stopping}}
	}
	switch call := open[0]; {
	case call.Child != "":
		return f.join(call)
	case call.Ticket() == nil:
		return record{resolve(call, run.Skipped())}
	case s.Recoveries >= 2*maxRecoveries:
		return record{resolve(call, contract.Unknown(contract.NeedsHuman))}
	case f.Now.Before(call.Deferral.RetryAt):
		return Sleep{call.Deferral.RetryAt}
	default:
		return Reconcile{call}
	}
}

// directEnding answers with the call's result, whatever that is. It is nil until any guardrail has seen it.
func (f Frame) directEnding() *run.Ending {
	result := f.prompts().Direct(f.State.Calls()[0])
	if result.Status == run.Pending {
		return nil
	}
	output, _ := json.Marshal(result) // It has been JSON before.
	return &run.Ending{Reason: run.FinalAnswer, Output: output}
}

func compensationEnding(outcome contract.Outcome) *run.Ending {
	if outcome.Applied() {
		return &run.Ending{Reason: run.FinalAnswer, Output: reply.DefaultOutput("The effect is undone.")}
	}
	return run.End(run.Failed, outcome.Error.Category, outcome.Error.Code, "%s", outcome.Error.SafeMessage)
}

func needsHuman() *run.Ending {
	return run.End(run.NeedsHuman, fault.Infrastructure, fault.CodeOutcomeUnknown,
		"an effect may or may not have happened; a person has been asked to check the downstream system")
}

// Damaged is what is left of a run whose records are damaged. It ends the run, and puts a write that may be under way to a person.
type Damaged struct {
	Cause *fault.Error
	// Sound are the events before the damage, and Known is what is known from outside them.
	Sound []run.Event
	Known run.Salvage
	// Unsettled is the ID of that write, and Result the run's if it had ended.
	Unsettled string
	Result    *run.View
}

func (in Damaged) feed(m *Machine) {
	m.State, m.memo, m.uncommitted = &run.State{}, &prompt.Memo{}, Ready{}
	for _, event := range in.Sound {
		m.apply(event)
	}
	if call := m.State.Write(in.Unsettled); in.Known.Write == nil && call != nil && call.Ticket() != nil {
		in.Known.Write = &run.Grant{EffectID: in.Unsettled, Tool: call.Name, At: call.ProposedAt, Ruling: *call.Ruling}
	}
	for _, made := range in.Known.Happened {
		if m.Tools[made.Tool].CanFailLater() {
			in.Known.Pending = append(in.Known.Pending, made.EffectID)
		}
	}
	m.record(run.Event{Salvaged: &in.Known})
	if call := m.State.Write(in.Unsettled); call != nil && call.Ticket() != nil && call.Uncertain() && call.Referral == nil {
		m.record(m.referral(call))
	}
	ending := &run.Ending{Reason: run.Failed, Error: in.Cause}
	if in.Result != nil {
		ending = &run.Ending{Reason: in.Result.Reason, Output: in.Result.Output, Error: in.Result.Error, HandOff: in.Result.HandOff}
	} else if len(m.State.Referrals()) > 0 {
		ending = needsHuman()
		ending.Error.Message += "; " + in.Cause.Message
	}
	m.record(run.Event{Finished: ending})
}
