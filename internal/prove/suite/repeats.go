package suite

import (
	"errors"
	"fmt"
	"time"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// repeated plans the call again, and requires that it gives a status and changes nothing.
func (e exam) repeated(what string, effects int, status contract.Status, codes ...string) error {
	_, call, err := e.Play(e.ctx, e.Call.Caller, e.Reworded("In other words."))
	if err != nil {
		return err
	}
	return errors.Join(is(*call.Outcome, what, status, codes...), e.wantEffects(effects, "after "+what))
}

// executeOf returns the invocation that made a call's effect.
func executeOf(state *run.State, call *run.Call) contract.Request {
	return contract.Request{
		Op: contract.Execute, Actor: state.Request.Actor, Call: state.NameOf(call), RequestedAt: state.RequestedAt,
		Arguments: call.Ruling.Arguments, Ticket: call.Ticket(), Approval: call.Ruling.ApprovedBy,
	}
}

func (e exam) repeat() error {
	state, first, err := e.good("the first call", e.Call.Arguments.JSON())
	if err != nil {
		return err
	}
	again, err := e.Invoke(e.ctx, executeOf(state, first))
	if err == nil && (again.Status != contract.Succeeded || string(again.Output) != string(first.Outcome.Output)) {
		err = fmt.Errorf("the same invocation again gave %s %s, and not the first result", again.Status, again.Output)
	}
	return errors.Join(err, e.repeated("a call that was planned again", len(e.once), contract.AlreadyApplied))
}

// mayIgnore reports whether the tool is excused the optional parts of the wire format. The kit knows them all, and its tickets have a situation.
func (e exam) mayIgnore(call *run.Call) bool { return e.Foreign() || call.Ticket().Situation == "" }

// deliberateRepeat runs under a policy that permits everything, so only its being a repeat can make it wait.
func (e exam) deliberateRepeat() error {
	state, first, err := e.good("the first call", e.Call.Arguments.JSON())
	if err != nil {
		return err
	}
	id, err := e.BeginRepeat(e.ctx, e.Call.Caller, state.EffectID(first))
	if err != nil {
		return err
	}
	e.Wake(e.ctx, id, 1)
	if err := e.wantEffects(len(e.once), "before a deliberate repeat is approved"); err != nil {
		return err
	}
	if err := e.unapprovedRepeat(executeOf(state, first), e.mayIgnore(first)); err != nil {
		return err
	}
	_, second, err := e.Finish(e.ctx, id)
	if err != nil {
		return err
	}
	effects, err := e.Effects()
	if err != nil {
		return err
	}
	switch more := len(effects) - len(e.once); {
	case second.Outcome.Status == contract.AlreadyApplied && more == 0 && e.mayIgnore(first):
		return unshown("the tool ignores `repeats`, so nobody can have a second one inside its window")
	case second.Outcome.Status == contract.Rejected && more == 0 && e.Tool.Preconditions[second.Outcome.Error.Code] != "":
		return unshown("a precondition refuses a second one (" + second.Outcome.Error.Code + ")")
	case second.Outcome.Status == contract.Rejected && more == 0:
		return e.onlyOnce(0, "it gave "+second.Outcome.Error.Code)
	case second.Outcome.Status != contract.Succeeded:
		return is(*second.Outcome, "a deliberate repeat", contract.Succeeded)
	case second.Decided == nil || second.Decided.Repeats == nil:
		return errors.New("a deliberate repeat was made, and no approver was told that it was one")
	case more < len(e.once):
		return e.onlyOnce(more, fmt.Sprintf("it made %d effects", more))
	}
	id, err = e.BeginRepeat(e.ctx, e.Call.Caller, state.EffectID(first))
	if err != nil {
		return err
	}
	return errors.Join(e.ordered("the same deliberate repeat again", id, contract.AlreadyApplied), e.wantEffects(2*len(e.once), "after one deliberate repeat"))
}

// unapprovedRepeat requires the tool itself to refuse a repeat's ticket that comes with no approval.
func (e exam) unapprovedRepeat(first contract.Request, mayIgnore bool) error {
	request := contract.Request{Op: contract.Prepare, Actor: first.Actor, Call: "suite", Arguments: first.Arguments, Repeats: first.Ticket.DownstreamKey()}
	prepared, err := e.prepare(request)
	if err != nil || prepared.Predetermined != nil || (mayIgnore && prepared.Ticket.Repeats == "") {
		return err
	}
	request.Op, request.Ticket, request.Repeats = contract.Execute, prepared.Ticket, ""
	return e.refusedByTool("a deliberate repeat with no approval", request, "approval_mismatch")
}

// onlyOnce excuses a repeat that fell short, if the same action does no more when it is rightly a new one.
func (e exam) onlyOnce(made int, what string) error {
	e.Clock.Skip(time.Duration(e.Tool.Effect.WindowMS) * time.Millisecond)
	if err := e.OutliveKeys(); err != nil {
		return err
	}
	if _, _, err := e.Play(e.ctx, e.Call.Caller, e.Call.Arguments.JSON()); err != nil {
		return err
	}
	effects, err := e.Effects()
	switch {
	case err != nil:
		return err
	case len(effects) > len(e.once)+2*made:
		return fmt.Errorf("a deliberate repeat fell short (%s), though the action can be done again after its window: the sandbox then has %q", what, effects)
	default:
		return unshown("this action cannot be done twice over (" + what + ")")
	}
}
