package client

import (
	"context"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/journal"
	"interlock/shared/run"
)

// Inspect returns a run that is the caller's own or, for an operator, anyone's.
func (c Client) Inspect(ctx context.Context, id string, tools contract.Catalog) (run.View, error) {
	view, err := c.Get(ctx, id)
	if err == nil || fault.From(err).Category != fault.NotFound {
		return view, err
	}
	recording, err := c.Recording(ctx, id)
	if err != nil {
		return run.View{}, err
	}
	_, view, err = Fold(recording, tools)
	return view, err
}

// Fold returns a recorded run's state, and the view that its own caller has of it.
func Fold(recording journal.Recording, tools contract.Catalog) (*run.State, run.View, error) {
	state := &run.State{}
	for _, event := range recording.Events {
		if err := state.Apply(event); err != nil {
			return nil, run.View{}, err
		}
	}
	view := state.View()
	view.Actions = state.Actions(tools)
	return state, view, nil
}
