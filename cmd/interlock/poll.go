package main

import (
	"context"
	"time"

	"interlock/shared/client"
)

// patience is how long a command waits for the worker to act on it.
const patience = 90 * time.Second

// poll gets something by its ID until it is ready, or patience runs out.
func poll[T any](ctx context.Context, server client.Client, get func(context.Context, string) (T, error), id string, ready func(T) bool) (T, error) {
	for start := time.Now(); ; time.Sleep(server.PollEvery()) {
		if got, err := get(ctx, id); err != nil || ready(got) || time.Since(start) >= patience {
			return got, err
		}
	}
}
