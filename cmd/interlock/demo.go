package main

import (
	"context"

	"interlock/internal/cli/shop/demo"
)

type demoCommand struct{}

func (demoCommand) Run(ctx context.Context, h host) error {
	return demo.Run(ctx, demo.Config{Executable: h.executable, Env: h.project.Env, Out: h.stdout})
}
