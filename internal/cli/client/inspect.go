package client

import (
	"context"

	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// Inspect returns a run that is the caller's own or, for an operator, anyone's.
func (c Client) Inspect(ctx context.Context, id string) (run.View, error) {
	view, err := c.Get(ctx, id)
	if err == nil || fault.From(err).Category != fault.NotFound {
		return view, err
	}
	recording, err := c.Recording(ctx, id)
	return recording.Run, err
}
