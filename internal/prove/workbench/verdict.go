package workbench

import (
	"context"
	"time"
)

// Problem is how a trial failed.
type Problem string

// The problems.
const (
	Duplicate Problem = "DUPLICATE"
	// Lost is an effect that was reported, and that the downstream lacks.
	Lost Problem = "LOST"
	// Unreported is an effect that the downstream has, and of which every caller was told that it had not happened, or its tool said so during an outage.
	Unreported Problem = "UNREPORTED"
	// Blocked is an effect that had not happened, and could not be made by asking again.
	Blocked Problem = "BLOCKED"
)

// Verdict is how a trial ended.
type Verdict struct {
	// Problem is empty if the effect happened exactly once, and that was reported.
	Problem Problem
	// Effects are what the sandbox counted.
	Effects []string
	// Asked is set if a person had to say what had happened.
	Asked bool
}

// judge compares what the runs reported with what the sandbox has. Then it plans the
// call again, and redelivers every execute, as a queue or a paused worker could.
func (t *trial) judge(ctx context.Context) (Verdict, error) {
	v, reported, err := t.compare(ctx)
	if err != nil || v.Problem != "" || !t.Tool.Writes() {
		return v, err
	}
	// After its window, the same action is rightly a new one.
	if window := time.Duration(t.Tool.Effect.WindowMS) * time.Millisecond; !reported || t.Clock.Now().Sub(t.started) < window {
		if err := t.replan(ctx, 0); err != nil {
			return v, err
		}
	}
	if err := t.OutliveKeys(); err != nil {
		return v, err
	}
	for _, payload := range t.executes {
		if _, err := t.invokeOnce(ctx, payload); err != nil {
			return v, err
		}
	}
	v, reported, err = t.compare(ctx)
	if v.Problem == "" && !reported {
		v.Problem = Blocked
	}
	return v, err
}

func (t *trial) compare(ctx context.Context) (v Verdict, reported bool, err error) {
	for _, id := range t.runs {
		state, _, err := t.State(ctx, id)
		if err != nil {
			return v, false, err
		}
		for call := range state.AllCalls() {
			reported = reported || (call.Final() != nil && call.Final().Applied())
		}
	}
	v.Effects, err = t.effects()
	switch complete := len(surplus(t.want, v.Effects)) == 0; {
	case len(surplus(v.Effects, t.want)) > 0:
		v.Problem = Duplicate
	case reported && !complete:
		v.Problem = Lost
	case !reported && len(v.Effects) > 0 && (complete || !t.asked): // A person who is shown half an effect knows of it.
		v.Problem = Unreported
	case t.denied > t.before:
		v.Problem = Unreported
	case !reported && !t.Tool.Writes():
		v.Problem = Blocked
	}
	v.Asked = t.asked
	return v, reported, err
}
