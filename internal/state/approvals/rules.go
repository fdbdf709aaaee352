package approvals

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

const (
	// MaxReason is in characters.
	MaxReason        = 1000
	maxArgumentBytes = 256 << 10
)

// MaySee refuses a caller to whom an approval is not put.
func MaySee(caller actor.Actor, approval run.Approval) error {
	switch own := approval.IsConfirmation(); {
	case own && !caller.Is(approval.Requester):
		return fault.New(fault.Usage, fault.CodeNotTheRequester, "only the caller who asked for this can confirm it")
	case !own && !slices.Contains(caller.Roles, approval.ApproverRole):
		return fault.New(fault.Usage, fault.CodeNotAnApprover, "this needs the role %q", approval.ApproverRole)
	default:
		return nil
	}
}

func mayDecide(caller actor.Actor, approval run.Approval) error {
	if err := MaySee(caller, approval); err != nil || approval.IsConfirmation() {
		return err
	}
	switch {
	case caller.Is(approval.Requester):
		return fault.New(fault.Usage, fault.CodeSelfApproval, "nobody can decide their own request")
	case slices.Contains(approval.Editors, caller.ID):
		return fault.New(fault.Usage, fault.CodeSelfApproval, "you edited this request, so another approver must decide it")
	case slices.Contains(approval.Barred, caller.ID):
		return fault.New(fault.Usage, fault.CodeSelfApproval, "you had a part in what this acts on, so another approver must decide it")
	default:
		return nil
	}
}

// OpenTo says why a caller cannot decide a case now, if they cannot.
func OpenTo(c views.Case, caller actor.Actor) error {
	if err := mayDecide(caller, c.Approval); err != nil || c.Status == views.Pending {
		return err
	}
	return errClosed(c)
}

// For adds to a case what stands between a caller and a yes, so that they are told before they try.
func For(c views.Case, caller actor.Actor) views.Case {
	switch err := mayDecide(caller, c.Approval); {
	case c.Status != views.Pending:
	case err != nil:
		c.CannotApprove = fault.From(err).Message
	case c.Unshown > 0:
		c.CannotApprove, c.MayReject = fault.From(errUnseen(c)).Message, true
	case slices.Contains(c.ApprovedBy, caller.ID):
		c.CannotApprove, c.MayReject = "you have approved this, and it needs someone else too", true
	}
	return c
}

func errClosed(c views.Case) error {
	switch c.Status {
	case views.Decided:
		return errDecided(*c.Decision)
	case views.Expired:
		return fault.New(fault.Conflict, fault.CodeExpired, "the approval has expired")
	default:
		return fault.New(fault.Conflict, "approval_withdrawn", "the run is no longer waiting for this")
	}
}

func errUnseen(c views.Case) error {
	if c.Unshown > 0 {
		return fault.New(fault.Conflict, "thread_incomplete", "what the requester has written since is too long to show or has been removed, so this can only be rejected, or withdrawn and asked for again")
	}
	return fault.New(fault.Conflict, fault.CodeDigestMismatch, "the requester has sent a later message since this was shown; read it, and decide again")
}

func errDecided(standing run.Decision) error {
	return fault.New(fault.Conflict, "already_decided", "this was already decided: %s", standing.Choice)
}

// accept returns a ballot in its stored form, or what is wrong with it.
func (s Service) accept(approval run.Approval, ballot views.Ballot) (views.Ballot, error) {
	choices := map[run.ApprovalKind][]run.Choice{
		run.AboutAction: {run.Approve, run.Reject, run.Edit}, run.AboutIntent: {run.Approve, run.Reject}, run.AboutOutcome: {run.Happened, run.DidNotHappen},
	}[approval.Kind]
	ballot.Reason = strings.TrimSpace(ballot.Reason)
	_, shown := approval.Seen(ballot.Digest)
	switch {
	case !slices.Contains(choices, ballot.Choice):
		return ballot, fault.New(fault.Validation, fault.CodeInvalidField, `"decision" must be one of %q`, choices)
	case ballot.Digest == "":
		return ballot, fault.New(fault.Validation, fault.CodeMissingField, `"digest" is required`)
	case !shown:
		return ballot, fault.New(fault.Conflict, fault.CodeDigestMismatch, "the digest is not that of this approval's action")
	case utf8.RuneCountInString(ballot.Reason) > MaxReason || len(ballot.Arguments) > maxArgumentBytes:
		return ballot, fault.New(fault.Validation, fault.CodeTooLarge, `"reason" can be %d characters, and "arguments" %d bytes`, MaxReason, maxArgumentBytes)
	case (ballot.Choice == run.Edit) != (ballot.Arguments != nil):
		return ballot, fault.New(fault.Validation, fault.CodeInvalidField, `an edit needs "arguments", and no other decision takes them`)
	case ballot.Choice == run.Edit:
		return s.acceptEdit(approval, ballot)
	default:
		return ballot, nil
	}
}

// acceptEdit only saves the editor from a slip. The gate rules on the new arguments as on any others.
func (s Service) acceptEdit(approval run.Approval, ballot views.Ballot) (views.Ballot, error) {
	tool, deployed := s.Tools[approval.Tool]
	if !deployed {
		return ballot, fault.New(fault.Conflict, fault.CodeUnknownTool, "the tool is no longer deployed")
	}
	if tool.IsCompensation() {
		return ballot, fault.New(fault.Validation, fault.CodeInvalidField, "a compensation can be approved or rejected, but not edited")
	}
	arguments, rejection := tool.CheckInput(ballot.Arguments)
	if rejection != nil {
		return ballot, fault.New(fault.Validation, fault.CodeInvalidArguments, "%s", rejection.Error.SafeMessage)
	}
	if bytes.Equal(arguments, approval.Arguments) {
		return ballot, fault.New(fault.Validation, fault.CodeInvalidArguments, "the edit changes nothing")
	}
	ballot.Arguments = arguments
	return ballot, nil
}
