package core

import (
	"fmt"
	"hash/crc32"
	"time"

	"interlock/internal/domain/run"
)

// A passing failure is bounded by time, and never by a count. A model and a write are waited for as long as the run and its authority last.
const (
	// MaxNap is the longest back-off that a worker sits out. For a longer one the run lets go.
	MaxNap = 4 * time.Second
	// maxBackoff has a run due at each sweep, so that it goes on within about a minute of a recovery.
	maxBackoff = 45 * time.Second
	// modelTries is for a model what a contract's tries are for a tool.
	modelTries = 6
	// turnTries is how often a write tries for its turn at a resource before it waits longer.
	turnTries = 20
	// readPatience is how long a read is tried before the model is told.
	readPatience = time.Minute
	// doubtPatience is how long a tool may fail to say what became of a write that can no longer be sent, before a person is asked.
	doubtPatience = 15 * time.Minute
)

// backoff doubles from 100 ms, and is too long for a nap once the quick tries are used.
func backoff(s *run.State, failures, quickTries int) time.Duration {
	wait := jittered(s, failures, min(100*time.Millisecond<<min(failures, 16), maxBackoff))
	if failures+1 >= quickTries {
		return max(wait, MaxNap+time.Second)
	}
	return wait
}

// jittered takes up to half off a wait. It draws on the run, so runs spread out and the core stays pure.
func jittered(s *run.State, failures int, wait time.Duration) time.Duration {
	draw := crc32.ChecksumIEEE(fmt.Append(nil, failures, s.Request.RunID())) % 256
	return wait - wait/2*time.Duration(draw)/256
}

// backOff sits out a short wait, and holds the run through a longer one.
func (f Frame) backOff(until time.Time, code, message string) Action {
	if until.Sub(f.Now) <= MaxNap {
		return Sleep{earlier(until, f.expiry())}
	}
	return Hold{run.Hold{Code: code, Message: message, Retrying: true}, earlier(until, f.expiry())}
}

// retrying reports whether what the run must do next is what last failed. A sub-agent's run answers that for itself.
func (f Frame) retrying() bool {
	if open := f.State.Open(); len(open) > 0 {
		return open[0].Child != "" || (open[0].Deferrals > 0 && open[0].Approval() == nil)
	}
	return len(f.State.ModelFailures) > 0
}
