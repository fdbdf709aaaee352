package worker

import (
	"context"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
)

// load folds the run's journal, and has the tracer catch up. Whoever committed those events has reported their spans.
func (d *driver) load(ctx context.Context) error {
	state, entries, err := d.cfg.Journal.Resume(ctx, d.head)
	d.state, d.footing, d.loaded = state, core.FootingOf(state), d.head.Seq
	if d.cfg.Observe != nil {
		for _, entry := range entries {
			d.spans.SkipTo(entry.Seq)
			_, _ = d.spans.Add(entry.Event) // Resume has reported any that does not fold.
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
