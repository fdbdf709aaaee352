package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"interlock/internal/base/terminal"
	"interlock/internal/local/project"
)

// ownCLI names the CLI that a process was handed to, which need not look again.
const ownCLI = "INTERLOCK_CLI"

// handOver replaces this process with the project's own CLI, if the command is pinned and this is not that CLI.
// Otherwise a CLI from before an edit or an upgrade would run, or generate from, its own stale copy of the engine.
func handOver(command *kong.Context, here project.Project, executable string) error {
	if here.Root == "" || !isPinned(command) || os.Getenv(ownCLI) == executable {
		return nil
	}
	slow := time.AfterFunc(3*time.Second, func() {
		terminal.Printf(os.Stderr, "Building this project's own interlock. The first time takes a few minutes.")
	})
	own, err := here.CLI(context.Background())
	slow.Stop()
	if err == nil {
		own, err = filepath.EvalSymlinks(own)
	}
	if err != nil || own == executable {
		return err
	}
	others := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, ownCLI+"=") })
	return fmt.Errorf("starting %s: %w", own, syscall.Exec(own, os.Args, append(others, ownCLI+"="+own)))
}

func isPinned(command *kong.Context) (pinned bool) {
	for _, step := range command.Path {
		if step.Flag != nil && (step.Flag.Name == "stack" || step.Flag.Name == "server") {
			return false // It only calls an API, and must work while the project does not build.
		}
		pinned = pinned || (step.Command != nil && step.Command.Tag.Has("pinned"))
	}
	return pinned
}
