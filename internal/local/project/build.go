package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"text/template"

	"golang.org/x/sync/errgroup"

	"interlock/internal/local/process"
	"interlock/internal/local/scenario"
	"interlock/shared/contract"
)

// sandboxesMain saves each sandbox a main package, and a link, of its own.
const sandboxesMain = `package main

import (
	"log"
	"os"

	"interlock/shared/tool/standin"
{{range $i, $path := .Paths}}	s{{$i}} {{printf "%q" $path}}
{{end}})

func main() {
	var err error
	switch os.Args[1] {
{{range $i, $name := .Names}}	case {{printf "%q" $name}}:
		err = standin.Serve(s{{$i}}.Open, os.Args[2], os.Stdin, os.Stdout)
{{end}}	}
	if err != nil {
		log.Fatal(err)
	}
}
`

// Commands are by the name of a tool function.
type Commands struct {
	// Functions serve the Lambda Runtime API. Sandboxes take a folder as their last argument.
	Functions, Sandboxes map[string]process.Config
}

// Builder builds a project's functions and sandboxes from its source, as that is now.
type Builder struct {
	Project
	// Dir receives what is built. Go builds nothing that is up to date there.
	Dir string
}

// Build returns the commands for some functions, and for the sandboxes of their scenarios.
func (b Builder) Build(ctx context.Context, functions []string, scenarios scenario.Set) (Commands, error) {
	commands := Commands{Functions: map[string]process.Config{}, Sandboxes: map[string]process.Config{}}
	var sandboxes []string
	for _, function := range functions {
		if s, has := scenarios[function]; has && s.TestServer == nil && !slices.Contains(sandboxes, s.Sandbox) {
			sandboxes = append(sandboxes, s.Sandbox)
			commands.Sandboxes[s.Sandbox] = process.Config{Path: b.BuiltIn.CLI, Args: []string{"sandbox", s.Sandbox}}
		}
		commands.Functions[function] = process.Config{Path: b.BuiltIn.CLI, Args: []string{"tool", function}}
	}
	if b.Root == "" {
		return commands, nil
	}
	unlock, err := lock(b.Dir)
	if err != nil {
		return commands, err
	}
	defer unlock()
	var builds errgroup.Group
	builds.Go(func() error { return b.buildFunctions(ctx, functions, commands.Functions) })
	builds.Go(func() error { return b.buildSandboxes(ctx, sandboxes, commands.Sandboxes) })
	return commands, builds.Wait()
}

// lock keeps a process from starting a binary that another is still writing.
func lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", dir, err), folder.Close())
	}
	return func() { _ = folder.Close() }, nil // It was only read.
}

func (b Builder) buildFunctions(ctx context.Context, functions []string, commands map[string]process.Config) error {
	var packages []string
	for _, function := range functions {
		switch {
		case exists(b.Root, "functions", function, "main.go"):
			packages = append(packages, "./functions/"+function)
			command := process.Config{Path: filepath.Join(b.Dir, function)}
			if b.IsDeclared(function) { // Its command's paths are from the project's root.
				command.Dir = b.Root
			}
			commands[function] = command
		case b.IsDeclared(function):
			return fmt.Errorf("functions/%s has no main.go yet; run make generate", function)
		case exists(b.Root, "functions", function, "bootstrap"): // It is in another language.
			commands[function] = process.Config{Path: filepath.Join(b.Root, "functions", function, "bootstrap")}
		default:
			return fmt.Errorf("functions/%s has neither main.go nor an executable bootstrap", function)
		}
	}
	if len(packages) == 0 {
		return nil
	}
	return b.build(ctx, "the tools", b.Dir+string(filepath.Separator), packages...)
}

func (b Builder) buildSandboxes(ctx context.Context, functions []string, commands map[string]process.Config) error {
	var inGo struct{ Names, Paths []string }
	binary := filepath.Join(b.Dir, "sandboxes")
	for _, function := range functions {
		path, err := b.sandboxPackage(ctx, function)
		if err != nil {
			return err
		}
		commands[function] = process.Config{Path: filepath.Join(b.Root, "functions", function, "sandbox", "serve")}
		if path != "" {
			inGo.Names, inGo.Paths = append(inGo.Names, function), append(inGo.Paths, path)
			commands[function] = process.Config{Path: binary, Args: []string{function}}
		}
	}
	if len(inGo.Names) == 0 {
		return nil
	}
	var source bytes.Buffer
	main := filepath.Join(b.Dir, "_sandboxes", "main.go") // Its name keeps it out of any package.
	err := errors.Join(template.Must(template.New("").Parse(sandboxesMain)).Execute(&source, inGo), os.MkdirAll(filepath.Dir(main), 0o700))
	if err := errors.Join(err, os.WriteFile(main, source.Bytes(), 0o600)); err != nil {
		return err
	}
	return b.build(ctx, "the sandboxes", binary, main)
}

// sandboxPackage is the project's own, or else that of the shipped function of the same name. It is empty for one in another language.
func (b Builder) sandboxPackage(ctx context.Context, function string) (string, error) {
	path := "/functions/" + function + "/sandbox"
	if sources, _ := fs.Glob(b.functions(), function+"/sandbox/*.go"); len(sources) > 0 {
		module, err := b.ModulePath()
		return module + path, err
	}
	if exists(b.Root, path, "serve") {
		return "", nil
	}
	engine, err := b.Engine(ctx)
	if err == nil && !exists(engine.Dir, path) {
		err = fmt.Errorf("a scenario needs the sandbox of functions/%s, which has neither sandbox/*.go nor an executable sandbox/serve", function)
		if b.IsDeclared(function) {
			err = fmt.Errorf("functions/%s/scenario.yaml needs a test_server, or the name of a sandbox", function)
		}
	}
	return Module + path, err
}

func (b Builder) build(ctx context.Context, what, output string, sources ...string) error {
	if _, err := b.Go(ctx, append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-tags=local", "-o", output}, sources...)...); err != nil {
		return fmt.Errorf("cannot build %s: %w", what, err)
	}
	return nil
}

// FunctionsOf returns the functions of some tools, in order.
func FunctionsOf(tools iter.Seq[contract.Contract]) (names []string) {
	for tool := range tools {
		names = append(names, tool.Function)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
