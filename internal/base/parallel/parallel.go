// Package parallel makes independent requests at once, so that their round trips overlap.
package parallel

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// atOnce keeps a long list from opening a connection for each item.
const atOnce = 16

// Map calls do for each item. One that fails stops no other, and the error is that of the first in order, so it does not depend on timing.
func Map[In, Out any](ctx context.Context, items []In, do func(context.Context, In) (Out, error)) ([]Out, error) {
	found, errs := make([]Out, len(items)), make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(atOnce - 1)
	for i, item := range items {
		call := func() error {
			found[i], errs[i] = do(ctx, item)
			return nil
		}
		if i < len(items)-1 {
			group.Go(call)
		} else {
			_ = call() // The last needs no goroutine.
		}
	}
	_ = group.Wait()
	return found, cmp.Or(errs...)
}

// Do is Map for tasks that return nothing.
func Do(ctx context.Context, tasks ...func(context.Context) error) error {
	_, err := Map(ctx, tasks, func(ctx context.Context, task func(context.Context) error) (struct{}, error) {
		return struct{}{}, task(ctx)
	})
	return err
}
