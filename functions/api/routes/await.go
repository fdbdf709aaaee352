package routes

import (
	"context"
	"time"

	"interlock/internal/base/retry"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
)

const (
	// gatewayPatience is how long a request stays open, within API Gateway's 30 seconds.
	gatewayPatience = 20 * time.Second
	// streamPatience is the same for a server that streams, within its function's 5 minutes.
	streamPatience = 280 * time.Second
	maxPollWait    = 250 * time.Millisecond
)

func (cfg Config) patience() time.Duration {
	if cfg.Streams {
		return streamPatience
	}
	return gatewayPatience
}

// await returns once a run has ended or waits, or else when the request is that old. It looks less often as the run takes longer.
func (h *handler) await(ctx context.Context, head journal.Head, patience time.Duration) (journal.Head, error) {
	for began := time.Now(); time.Since(h.began) < min(patience, h.patience()); {
		if resting, err := h.resting(ctx, head); resting || err != nil {
			return head, err
		}
		err := retry.Sleep(ctx, min(max(time.Since(began)/8, time.Millisecond), maxPollWait))
		if err == nil {
			head, err = h.Journal.Head(ctx, head.ID)
		}
		if err != nil {
			return head, err
		}
	}
	return head, nil
}

// resting is false of a run, or a sub-agent's, whose approval has been decided, since it is about to go on.
func (h *handler) resting(ctx context.Context, head journal.Head) (bool, error) {
	if head.Status != run.Waiting {
		return head.Status == run.Done, nil
	}
	view, err := h.Viewer().View(ctx, head)
	if err != nil || view.Status != run.Waiting {
		return false, err
	}
	for _, approval := range view.WaitingFor {
		if decision, err := h.Decisions.Get(ctx, approval.ID); decision != nil || err != nil {
			return false, err
		}
	}
	return true, nil
}
