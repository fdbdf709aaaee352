package worker

import (
	"context"

	"interlock/shared/origin"
	"interlock/shared/run"
)

// gatherEvidence brings the tracer up to what the model had seen when it made its latest calls.
func (d *driver) gatherEvidence(ctx context.Context) error {
	if d.tracer == nil {
		earlier, err := d.cfg.Journal.Evidence(ctx, d.head, d.state.Start.Turns)
		if err != nil {
			return err
		}
		d.tracer = &origin.Tracer{}
		for _, evidence := range append(earlier, origin.Evidence{Said: d.state.Request.Input}) {
			d.tracer.Add(evidence)
		}
	}
	seen := len(d.state.Steps) - 1
	d.tracer.Add(origin.Evidence{Vouched: d.vouched(d.state.Steps[d.traced:seen])})
	d.traced = seen
	return nil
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
