package main

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/state/record"
)

type versionCommand struct{}

func (versionCommand) Run(ctx context.Context, h host) error {
	info, _ := debug.ReadBuildInfo()
	terminal.Printf(h.stdout, "interlock %s\nstored format %d; %s", versionOf(cmp.Or(info, &debug.BuildInfo{}).Main), record.Format, runtime.Version())
	if h.project.Root == "" {
		return nil
	}
	engine, err := h.project.Engine(ctx)
	if engine.Replace != nil {
		terminal.Printf(h.stdout, "this app uses %s", strings.TrimSpace(engine.Replace.Path+" "+engine.Replace.Version))
	}
	return err
}

// versionOf is the tag or commit that Go recorded. A build from a folder with no history has none.
func versionOf(module debug.Module) string {
	return cmp.Or(cmp.Or(module.Replace, &module).Version, "(devel)")
}
