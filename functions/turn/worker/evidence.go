package worker

import (
	"context"
	"maps"

	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
)

// recall loads what the turns before a run left to trust, and their placeholders.
func (d *driver) recall(ctx context.Context, turns int) error {
	earlier, err := d.cfg.Journal.Evidence(ctx, d.head, turns, d.spec)
	own := origin.Evidence{Said: d.state.Request.Input, Placeholders: d.state.Placeholders}
	if delegation := d.state.Request.Delegation; delegation != nil {
		own.Said = "" // A model wrote the task.
		earlier = []origin.Evidence{{Placeholders: delegation.Placeholders}}
	}
	maps.Copy(d.placeholders, d.history.Placeholders)
	for _, evidence := range append(earlier, own) {
		d.tracer.Add(evidence)
		maps.Copy(d.placeholders, evidence.Placeholders)
	}
	return err
}

// gatherEvidence brings the tracer up to what the model had seen when it made its latest calls.
func (d *driver) gatherEvidence() {
	seen := len(d.state.Steps) - 1
	d.tracer.Add(origin.Evidence{Vouched: d.vouched(d.state.Steps[d.traced:seen])})
	d.traced = seen
}

func (d *driver) vouched(steps []run.Step) (values []string) {
	for _, step := range steps {
		for _, call := range step.Calls {
			if call.Ruling != nil && call.Outcome != nil && call.Outcome.Applied() {
				values = append(values, origin.Vouched(d.cfg.Tools[call.Name], call.Ruling.Arguments, call.Outcome.Output)...)
			}
		}
	}
	return values
}
