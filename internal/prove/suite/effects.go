package suite

import (
	"errors"
	"fmt"
	"maps"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/local/project"
	"interlock/internal/prove/workbench"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

func (e exam) undo() error {
	state, call, err := e.good("the call", e.Call.Arguments.JSON())
	if err != nil {
		return err
	}
	effect := state.EffectID(call)
	if e.Tool.Effect.Undo.By == contract.Compensated {
		return e.compensated(effect)
	}
	if _, err := e.Order(e.ctx, effect); err == nil || !fault.Is(err, fault.CodeNoCompensation) {
		return errors.Join(errors.New("an order to undo it should be refused as no_compensation"), err)
	}
	if e.Tool.Effect.Undo.By == contract.Superseded {
		return e.superseded(views.AuditOf(state, call, e.Catalog))
	}
	return nil
}

func (e exam) ordered(what string, id string, status contract.Status) error {
	_, call, err := e.Finish(e.ctx, id)
	if err != nil {
		return err
	}
	return is(*call.Outcome, what, status)
}

func (e exam) compensated(effect string) error {
	var approval run.Approval
	var undone []string
	return inTurn(
		func() error { return e.Deploy(workbench.EscalateAll, e.Catalog) },
		func() (err error) {
			approval, err = e.waiting(e.Order(e.ctx, effect))
			return err
		},
		func() error { return e.wantEffects(len(e.once), "before the compensation is approved") },
		func() error { return e.ordered("the compensation", approval.RunID, contract.Succeeded) },
		func() (err error) {
			undone, err = e.Effects()
			if err == nil && len(undone) == len(e.once) {
				err = errors.New("the compensation changed nothing in the sandbox")
			}
			return err
		},
		func() error {
			id, err := e.Order(e.ctx, effect)
			if err != nil {
				return err
			}
			return e.ordered("a second compensation", id, contract.AlreadyApplied)
		},
		func() error {
			return e.repeated("a repeat of what was undone", len(undone), contract.Rejected, "undone")
		},
	)
}

func (e exam) superseded(first views.AuditLine) error {
	state, call, err := e.good("the later call", e.Call.SupersededBy.JSON())
	if err != nil {
		return err
	}
	effects, err := e.Effects()
	switch later := views.AuditOf(state, call, e.Catalog); {
	case err != nil:
		return err
	case len(effects) == len(e.once):
		return errors.New("the later call changed nothing in the sandbox")
	case first.NewVersion == "" || later.OldVersion != first.NewVersion || later.NewVersion == first.NewVersion:
		return fmt.Errorf("the first call made version %q, and the later one's receipt goes from %q to %q", first.NewVersion, later.OldVersion, later.NewVersion)
	default:
		return nil
	}
}

// previousVersion has a harness that still holds the old contract call the tool of today, with an approval given under that contract.
func (e exam) previousVersion() error {
	previous, err := e.Project.Previous(e.Tool)
	if err == nil {
		err = project.CanFollow(e.Tool, previous)
	}
	if err != nil {
		return err
	}
	older, arguments := maps.Clone(e.Catalog), e.Call.Arguments.JSON()
	older[previous.Name] = previous
	if e.Call.Previous != nil {
		arguments = e.Call.Previous.JSON()
	}
	if err := e.Deploy(workbench.EscalateAll, older); err != nil {
		return err
	}
	_, call, err := e.good(fmt.Sprint("a call under version ", previous.Version), arguments)
	switch {
	case err != nil:
		return err
	case call.Outcome.Error != nil:
		return fmt.Errorf("the result does not fit version %d: %w", previous.Version, call.Outcome.Error)
	case !e.Tool.Writes():
		return nil
	}
	return errors.Join(e.Deploy(workbench.PermitAll, e.Catalog), e.repeated("the same action under this version", len(e.once), contract.AlreadyApplied))
}
