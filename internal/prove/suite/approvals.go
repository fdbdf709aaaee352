package suite

import (
	"errors"
	"fmt"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/prove/workbench"
	"interlock/shared/contract"
)

// waiting takes a run as far as its approval.
func (e exam) waiting(id string, err error) (run.Approval, error) {
	if err != nil {
		return run.Approval{}, err
	}
	e.Wake(e.ctx, id, 1)
	state, _, err := e.State(e.ctx, id)
	if err != nil || len(state.Approvals()) != 1 {
		return run.Approval{}, errors.Join(errors.New("a call that no rule permits did not wait for approval"), err)
	}
	return state.Approvals()[0], nil
}

// lapses lets a call's approval go past its time, whether or not it has been given.
func (e exam) lapses(what string, approve bool) error {
	approval, err := e.waiting(e.Begin(e.ctx, e.Call.Caller, e.Call.Arguments.JSON()))
	if err == nil && approve {
		err = e.Decide(e.ctx, approval, run.Approve)
	}
	if err != nil {
		return err
	}
	e.Clock.Skip(approval.UseBy().Sub(e.Clock.Now()))
	_, call, err := e.Finish(e.ctx, approval.RunID)
	if err != nil {
		return err
	}
	return is(*call.Outcome, what, contract.Rejected, "approval_expired")
}

// approved stores a decision about a request, as the API would, and names it in the request.
func (e exam) approved(request contract.Request, id string, choice run.Choice, lasts time.Duration) (contract.Request, error) {
	exact, _ := e.Tool.Digests(request.Actor, request.Arguments, request.Ticket)
	request.Approval = id
	decided := run.Decision{ApprovalID: id, Choice: choice, Digest: exact, By: "approver", UseBy: e.Clock.Now().Add(lasts)}
	_, _, err := e.Backend.Decisions.Cast(e.ctx, actions.Entry{Call: request.Call}.RunID(), decided, 1)
	return request, err
}

func (e exam) expiredApproval() error {
	var request contract.Request
	return inTurn(
		func() error { return e.Deploy(workbench.EscalateAll, e.Catalog) },
		func() error { return e.lapses("a call that nobody approved in time", false) },
		func() error { return e.lapses("a call whose approval went unused", true) },
		func() (err error) {
			request, err = e.granted()
			return err
		},
		func() (err error) {
			request, err = e.approved(request, "lapsed", run.Approve, -time.Second)
			return err
		},
		func() error { return e.refusedByTool("a call with an expired approval", request, "approval_expired") },
		func() error { return e.wantEffects(0, "after expired approvals") },
	)
}

func (e exam) mismatchedApproval() error {
	request, err := e.granted()
	if err != nil {
		return err
	}
	otherCaller, otherArguments, otherTicket := request, request, request
	otherCaller.Actor.ID, otherArguments.Arguments, otherTicket.Ticket = "someone-else", []byte(`{"other":true}`), new(*request.Ticket)
	otherTicket.Ticket.Generation++
	var failures []error
	for what, decided := range map[string]contract.Request{"another caller": otherCaller, "other arguments": otherArguments, "another generation": otherTicket} {
		_, err := e.approved(decided, what, run.Approve, time.Hour)
		request.Approval = what
		failures = append(failures, err, e.refusedByTool("a call with the approval of "+what, request, "approval_mismatch"))
	}
	rejected, err := e.approved(request, "rejected", run.Reject, time.Hour)
	request.Approval = "never-decided"
	failures = append(failures, err, e.refusedByTool("a call that a person rejected", rejected, "approval_mismatch"),
		e.refusedByTool("a call with an approval that does not exist", request, "approval_mismatch"))
	request.Approval = ""
	if e.Tool.Access.AlwaysApprove {
		failures = append(failures, e.refusedByTool("a call with no approval", request, "approval_mismatch"))
	}
	if err := errors.Join(append(failures, e.wantEffects(0, "after mismatched approvals"))...); err != nil {
		return err
	}

	// Or all of that could have been refused for some other reason.
	request, err = e.approved(request, "right", run.Approve, time.Hour)
	if err != nil {
		return err
	}
	response, err := e.Invoke(e.ctx, request)
	if err != nil {
		return fmt.Errorf("a call with its own approval: %w", err)
	}
	return errors.Join(is(response.Outcome, "a call with its own approval", contract.Succeeded), e.wantEffects(len(e.once), "after an approved call"))
}

// steady prepares the call twice with nothing changed. An approval is bound to what was shown, so any difference would void every one.
func (e exam) steady() error {
	request, err := e.granted()
	if err != nil {
		return err
	}
	request.Op, request.Ticket = contract.Prepare, nil
	first, err := e.prepare(request)
	if err != nil {
		return err
	}
	e.Clock.Skip(time.Minute)
	second, err := e.prepare(request)
	if err != nil {
		return err
	}
	const harm = "with nothing changed, so no approval could hold"
	switch {
	case e.Tool.Situation(first.Facts, "") != e.Tool.Situation(second.Facts, ""):
		return fmt.Errorf("the facts went from %.300s to %.300s %s; name those that do not matter in Immaterial", first.Facts, second.Facts, harm)
	case first.Preview != second.Preview:
		return fmt.Errorf("the preview went from %.300q to %.300q %s", first.Preview, second.Preview, harm)
	case first.Ticket.Pinned != second.Ticket.Pinned:
		return fmt.Errorf("what is pinned went from %.300s to %.300s %s", first.Ticket.Pinned, second.Ticket.Pinned, harm)
	default:
		return nil
	}
}
