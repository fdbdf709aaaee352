// Package retry tries again, and waits, for no longer than a context lasts.
package retry

import (
	"context"
	"time"
)

// Policy says how long to wait after a number of failed tries, or that err is final.
type Policy func(failures int, err error) (wait time.Duration, again bool)

// Do calls try until it works or the policy gives up, and returns its last error. If the context ends first, it returns that cause.
func Do(ctx context.Context, policy Policy, try func() error) error {
	return DoOn(ctx, time.After, policy, try)
}

// DoOn is Do on another clock.
func DoOn(ctx context.Context, after func(time.Duration) <-chan time.Time, policy Policy, try func() error) error {
	for failures := 1; ; failures++ {
		err := try()
		if err == nil {
			return nil
		}
		wait, again := policy(failures, err)
		if !again {
			return err
		}
		if err := Until(ctx, after(wait)); err != nil {
			return err
		}
	}
}

// Sleep waits for a time, or returns the context's error.
func Sleep(ctx context.Context, wait time.Duration) error { return Until(ctx, time.After(wait)) }

// Until waits for a timer, or returns the context's error.
func Until(ctx context.Context, timer <-chan time.Time) error {
	select {
	case <-ctx.Done():
	case <-timer:
	}
	return ctx.Err()
}
