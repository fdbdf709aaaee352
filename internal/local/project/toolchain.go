package project

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Module is the path of Interlock's own module, which every app requires.
const Module = "interlock"

// Go runs the go command in the project, and returns what it printed. It builds for this machine, whatever the
// environment is set to build for, and with the settings of the running program, so that Go's cache serves both.
func (p Project) Go(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Stderr = p.Root, &stderr
	command.Env = slices.Concat(p.Env, []string{"GOOS=", "GOARCH="}, p.ownBuildSettings())
	stdout, err := command.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s is built from its source, which needs Go on the PATH", p.Root)
	case err != nil && stderr.Len() > 0:
		return nil, fmt.Errorf("%s", bytes.TrimSuffix(bytes.TrimSpace(stderr.Bytes()), []byte("\nexit status 1")))
	default:
		return stdout, err
	}
}

func (p Project) ownBuildSettings() (env []string) {
	var flags string
	for _, setting := range p.Env {
		if value, isFlags := strings.CutPrefix(setting, "GOFLAGS="); isFlags {
			flags = value
		}
	}
	info, _ := debug.ReadBuildInfo()
	for _, setting := range cmp.Or(info, &debug.BuildInfo{}).Settings {
		switch setting {
		case debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"}:
			env = append(env, "CGO_ENABLED=0")
		case debug.BuildSetting{Key: "-trimpath", Value: "true"}:
			env = append(env, "GOFLAGS="+flags+" -trimpath")
		}
	}
	return env
}

// ModulePath is the project's own, from its go.mod.
func (p Project) ModulePath() (string, error) {
	data, err := os.ReadFile(filepath.Join(p.Root, "go.mod"))
	name := modfile.ModulePath(data)
	if err == nil && name == "" {
		err = errors.New("go.mod names no module")
	}
	return name, err
}

// Engine is the Interlock that a project's go.mod names.
type Engine struct {
	// Dir holds its source.
	Dir     string
	Replace *struct{ Path, Version string }
}

// Engine finds it.
func (p Project) Engine(ctx context.Context) (engine Engine, err error) {
	listed, err := p.Go(ctx, "list", "-m", "-json", Module)
	if err == nil {
		err = json.Unmarshal(listed, &engine)
	}
	if err == nil && engine.Dir == "" {
		err = errors.New("its source is not on this machine; run go mod download, and use no vendor folder")
	}
	if err != nil {
		return engine, fmt.Errorf("finding the Interlock that go.mod names: %w", err)
	}
	return engine, nil
}

// CLI builds the project's own interlock command, unless Go has it already, and returns its path.
func (p Project) CLI(ctx context.Context) (string, error) {
	printed, err := p.Go(ctx, "tool", "-n", "interlock")
	if err != nil {
		return "", fmt.Errorf("building this project's own interlock: %w", err)
	}
	return strings.TrimSpace(string(printed)), nil
}
