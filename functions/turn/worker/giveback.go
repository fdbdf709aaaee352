package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"interlock/internal/state/record"
)

// retryAfterError is how soon a run is due when its worker could not go on.
const retryAfterError = 5 * time.Second

// errGivenBack wraps the error of a worker that has left its run free, and due.
var errGivenBack = errors.New("the run was given back")

// giveBack frees a run whose worker has met an error, so that it need not wait out the lease. What was not committed is void.
// While the store is down nothing else can free it, so a worker that may hold the lease keeps trying until that ends.
func (d *driver) giveBack(ctx context.Context, cause error) error {
	after := retryAfterError
	if record.TooNew(cause) {
		after = recheckEvery
	}
	for wait := 100 * time.Millisecond; ctx.Err() == nil; wait = min(2*wait, retryAfterError) {
		err := d.cfg.Journal.Release(ctx, d.head.ID, d.holder, d.now().Add(after), d.now())
		if err == nil {
			return fmt.Errorf("%w: %w", errGivenBack, cause)
		}
		if record.Unreadable(err) || !d.now().Add(wait).Before(d.leasedUntil) {
			break
		}
		select {
		case <-ctx.Done():
		case <-d.cfg.After(wait):
		}
	}
	return cause
}
