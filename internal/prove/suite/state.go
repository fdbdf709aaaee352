package suite

import (
	"errors"
	"fmt"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// These checks are for a write that sets state. A is the scenario's call, and B is its superseded_by.

// supersession is A and then B.
type supersession struct {
	first   *run.Call
	execute contract.Request
	later   views.AuditLine
	// effects is how many the sandbox has after both.
	effects int
}

// rivals requires that A and B set the same thing.
func (e exam) rivals() error {
	a, aErr := e.Tool.Normalize(e.Call.Arguments.JSON())
	b, bErr := e.Tool.Normalize(e.Call.SupersededBy.JSON())
	if err := errors.Join(aErr, bErr); err != nil || e.Tool.Resource(a) == e.Tool.Resource(b) {
		return err
	}
	return unshown(fmt.Sprintf("superseded_by in scenario.yaml must have the same %s as the call, which is the field that names the state", e.Tool.Effect.ResourceField))
}

func (e exam) supersede() (s supersession, err error) {
	if err := e.rivals(); err != nil {
		return s, err
	}
	state, first, err := e.good("A", e.Call.Arguments.JSON())
	if err != nil {
		return s, err
	}
	s.first, s.execute = first, executeOf(state, first)
	state, later, err := e.good("B", e.Call.SupersededBy.JSON())
	if err != nil {
		return s, err
	}
	effects, err := e.Effects()
	s.later, s.effects = views.AuditOf(state, later, e.Catalog), len(effects)
	return s, err
}

func (e exam) setBack() error {
	s, err := e.supersede()
	if err != nil {
		return err
	}
	state, third, err := e.Play(e.ctx, e.Call.Caller, e.Reworded("Back again."))
	if err != nil {
		return err
	}
	effects, err := e.Effects()
	if err != nil {
		return err
	}
	switch unchanged, receipt := len(effects) == s.effects, views.AuditOf(state, third, e.Catalog); {
	case unchanged && third.Outcome.Status == contract.Rejected && e.ownRefusal(third):
		return unshown("the tool refuses to go back to A (" + third.Outcome.Error.Code + "), and changed nothing")
	case unchanged && third.Outcome.Status == contract.AlreadyApplied && e.mayIgnore(s.first):
		return unshown("the tool takes the second A for a repeat, so it ends on B; see docs/tool-wire-format.md")
	case third.Outcome.Status != contract.Succeeded:
		return is(*third.Outcome, "the second A", contract.Succeeded)
	case third.Tries > 0 && third.ResolvedAt.Sub(third.ProposedAt).Milliseconds() >= e.Tool.Effect.WindowMS:
		return errors.New("the second A was put off until the first one's window had passed")
	case unchanged:
		return fmt.Errorf("the second A gave %s and changed nothing, so it ends on B: the sandbox has %q", contract.Succeeded, effects)
	case receipt.OldVersion != s.later.NewVersion || receipt.NewVersion == s.later.NewVersion:
		return fmt.Errorf("after B made version %q, the receipt of the second A goes from %q to %q", s.later.NewVersion, receipt.OldVersion, receipt.NewVersion)
	default:
		return e.repeated("an immediate repeat of the second A", len(effects), contract.AlreadyApplied)
	}
}

// ownRefusal reports whether a call was refused by a precondition or by the downstream, and not by the ledger.
func (e exam) ownRefusal(call *run.Call) bool {
	return e.Tool.Preconditions[call.Outcome.Error.Code] != "" || call.Outcome.Error.Code != fault.CodeSuperseded || call.Attempt != ""
}

// redelivered sends A's invocation again after B, when the downstream no longer knows its key.
func (e exam) redelivered() error {
	s, err := e.supersede()
	if err != nil {
		return err
	}
	if err := e.OutliveKeys(); err != nil {
		return err
	}
	_, err = e.Invoke(e.ctx, s.execute)
	return errors.Join(err, e.wantEffects(s.effects, "after A was delivered again"))
}

// overtaken has B happen between A's grant and its delivery.
func (e exam) overtaken() error {
	if err := e.rivals(); err != nil {
		return err
	}
	request, err := e.granted()
	if err == nil {
		request, err = e.approved(request, "overtaken", run.Approve, time.Hour)
	}
	if err != nil {
		return err
	}
	_, later, err := e.Play(e.ctx, e.Call.Caller, e.Call.SupersededBy.JSON())
	if err != nil {
		return err
	}
	if later.Outcome.Status == contract.Rejected {
		return unshown("B cannot come before A (" + later.Outcome.Error.Code + ")")
	}
	effects, err := e.Effects()
	if err != nil {
		return err
	}
	return errors.Join(e.refusedByTool("A, with a ticket from before B", request), e.wantEffects(len(effects), "after A's ticket was delivered late"))
}

// delayed takes up a request for A that was accepted before B's, and has sat in the queue since.
func (e exam) delayed() error {
	const what = "a request for A that was made before B's"
	id, err := e.Begin(e.ctx, e.Call.Caller, e.Call.Arguments.JSON())
	if err != nil {
		return err
	}
	e.Clock.Skip(time.Second)
	s, err := e.supersede()
	if err != nil {
		return err
	}
	_, call, err := e.Finish(e.ctx, id)
	switch {
	case err != nil:
		return err
	case !e.mayIgnore(s.first):
		return errors.Join(is(*call.Outcome, what, contract.Rejected, "superseded"), e.wantEffects(s.effects, "after "+what))
	case call.Outcome.Status == contract.Succeeded:
		return unshown("the tool ignores `requested_at`, so a delayed request for A overwrites B")
	default:
		return e.wantEffects(s.effects, "after "+what)
	}
}
