package project

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"interlock/functions"
	"interlock/internal/local/process"
)

// sandboxMain saves each sandbox a main package of its own.
const sandboxMain = `package main

import (
	"log"
	"os"

	"interlock/functions/%s/sandbox"
	"interlock/shared/tool/standin"
)

func main() {
	if err := standin.Serve(sandbox.Open, os.Args[1], os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
`

// Builder gives the commands that run a project's functions and sandboxes.
type Builder struct {
	Project
	// Dir receives what is built.
	Dir string
	// CLI is run for each function that Shipped reports, unless the checkout has changed its contract.
	CLI     string
	Shipped func(function string) bool
}

// Function returns the command that serves a tool function over the Lambda Runtime API.
func (b Builder) Function(ctx context.Context, function string) (process.Config, error) {
	if b.builtIn(function) {
		return process.Config{Path: b.CLI, Args: []string{"tool", function}}, nil
	}
	if !b.has(function, "main.go") {
		return b.executable(function, "main.go", "bootstrap")
	}
	return b.build(ctx, function, "./functions/"+function)
}

// Sandbox returns the command that serves a function's sandbox, given a folder as its last argument.
func (b Builder) Sandbox(ctx context.Context, function string) (process.Config, error) {
	if b.builtIn(function) {
		return process.Config{Path: b.CLI, Args: []string{"sandbox", function}}, nil
	}
	if sources, _ := fs.Glob(b.files("functions", functions.Contracts), function+"/sandbox/*.go"); len(sources) == 0 {
		return b.executable(function, "sandbox/*.go", "sandbox/serve")
	}
	// Its name keeps it out of any package, should Dir be inside the checkout.
	main, err := filepath.Abs(filepath.Join(b.Dir, "_"+function+"-sandbox", "main.go"))
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(main), 0o700), os.WriteFile(main, fmt.Appendf(nil, sandboxMain, function), 0o600)); err != nil {
		return process.Config{}, err
	}
	return b.build(ctx, function+"-sandbox", main)
}

func (b Builder) builtIn(function string) bool {
	own, _ := fs.ReadFile(functions.Contracts, path.Join(function, contractFile))
	current, err := fs.ReadFile(b.files("functions", functions.Contracts), path.Join(function, contractFile))
	return b.Shipped != nil && b.Shipped(function) && err == nil && sameJSON(own, current)
}

func (p Project) has(function, name string) bool {
	return p.Root != "" && exists(p.Root, "functions", function, name)
}

// executable is for a function in another language.
func (p Project) executable(function, source, name string) (process.Config, error) {
	if p.Root == "" {
		return process.Config{}, fmt.Errorf("%s is built from its source: %w", function, p.RequireCheckout())
	}
	if !p.has(function, name) {
		return process.Config{}, fmt.Errorf("functions/%s has neither %s nor an executable %s", function, source, name)
	}
	return process.Config{Path: filepath.Join(p.Root, "functions", function, name)}, nil
}

func (b Builder) build(ctx context.Context, name, source string) (process.Config, error) {
	binary, err := filepath.Abs(filepath.Join(b.Dir, name)) // Go builds nothing if it is up to date.
	if err == nil {
		_, err = b.runGo(ctx, "build", "-buildvcs=false", "-ldflags=-s -w", "-tags=local", "-o", binary, source)
	}
	if err != nil {
		return process.Config{}, fmt.Errorf("cannot build %s: %w", name, err)
	}
	return process.Config{Path: binary}, nil
}

// runGo builds for this machine, whatever the environment is set to build for.
func (p Project) runGo(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Env, command.Stderr = p.Root, slices.Concat(p.Env, []string{"GOOS=", "GOARCH="}), &stderr
	stdout, err := command.Output()
	if err != nil && stderr.Len() > 0 {
		err = fmt.Errorf("%s", bytes.TrimSuffix(bytes.TrimSpace(stderr.Bytes()), []byte("\nexit status 1")))
	}
	return stdout, err
}
