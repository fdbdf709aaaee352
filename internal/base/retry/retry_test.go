package retry_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"interlock/internal/base/retry"
)

func TestTriesEndWithASuccessOrWithThePolicy(t *testing.T) {
	t.Parallel()
	threeTries := func(failures int, _ error) (time.Duration, bool) {
		return time.Duration(failures) * time.Hour, failures < 3
	}
	for _, c := range []struct {
		worksAt int
		waits   []time.Duration
		want    string
	}{
		{worksAt: 1, want: "<nil>"},
		{worksAt: 3, waits: []time.Duration{time.Hour, 2 * time.Hour}, want: "<nil>"},
		{worksAt: 4, waits: []time.Duration{time.Hour, 2 * time.Hour}, want: "try 3 failed"},
	} {
		var waits []time.Duration
		atOnce := func(wait time.Duration) <-chan time.Time {
			waits = append(waits, wait)
			fired := make(chan time.Time)
			close(fired)
			return fired
		}
		tries := 0
		err := retry.DoOn(t.Context(), atOnce, threeTries, func() error {
			tries++
			if tries == c.worksAt {
				return nil
			}
			return fmt.Errorf("try %d failed", tries)
		})
		if fmt.Sprint(err) != c.want || !slices.Equal(waits, c.waits) {
			t.Errorf("if try %d works: got %v after the waits %v, want %s after %v", c.worksAt, err, waits, c.want, c.waits)
		}
	}
}

func TestNothingIsTriedAgainOnceTheContextHasEnded(t *testing.T) {
	t.Parallel()
	// With no wait, the timer and the context are ready together.
	for _, wait := range []time.Duration{0, 24 * time.Hour} {
		ctx, cancel := context.WithCancel(t.Context())
		tries := 0
		err := retry.Do(ctx, func(failures int, _ error) (time.Duration, bool) { return wait, failures < 5 }, func() error {
			tries++
			cancel()
			return errors.New("it failed")
		})
		if !errors.Is(err, context.Canceled) || tries != 1 {
			t.Errorf("with a wait of %s: got %v after %d tries", wait, err, tries)
		}
	}
}

func TestASleepEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := retry.Sleep(ctx, 24*time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
