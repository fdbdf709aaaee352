package worker

import (
	"context"

	"interlock/shared/run"
)

// load folds the run's journal, and has the tracer catch up. Whoever committed those events has reported their spans.
func (d *driver) load(ctx context.Context) error {
	state, entries, err := d.cfg.Journal.Whole(ctx, d.head)
	if d.state = state; d.cfg.Observe != nil {
		for _, entry := range entries {
			_, _ = d.spans.Add(entry.Event) // Whole has reported any that does not fold.
		}
	}
	return err
}

// observe comes after a commit, so that work which was fenced out is never reported, and none is reported twice.
func (d *driver) observe(committed ...run.Event) {
	if d.cfg.Observe == nil {
		return
	}
	for _, event := range committed {
		if ended, err := d.spans.Add(event); err == nil && len(ended) > 0 {
			d.cfg.Observe(ended)
		}
	}
}
