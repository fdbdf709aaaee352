// Package project finds the tools and agents to work with: those of the app or checkout
// that the working folder is in, or else those built into the CLI.
package project

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"interlock/internal/local/scenario"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Project is an app or Interlock's own checkout. With no Root, it is what is built in.
type Project struct {
	Root string
	// Env is the environment of the Go toolchain, and of whatever it builds.
	Env     []string
	BuiltIn BuiltIn
}

// BuiltIn is the agents and the tool functions that a CLI holds.
type BuiltIn struct {
	Agents, Functions fs.FS
	// CLI serves those functions and their sandboxes.
	CLI string
}

// Find looks in dir and the folders above it.
func Find(dir string, env []string) (Project, error) {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if exists(dir, "go.mod") && exists(dir, "functions") && exists(dir, "agents", "agents.go") {
			return Project{Root: dir, Env: env}, nil
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return Project{Env: env}, err
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return !errors.Is(err, fs.ErrNotExist)
}

// RequireCheckout is the error for work that needs the source.
func (p Project) RequireCheckout() error {
	if p.Root == "" {
		return fault.New(fault.Usage, "no_checkout", "run this in an app, which interlock init makes, or in a clone of Interlock")
	}
	return nil
}

func (p Project) files(folder string, builtIn fs.FS) fs.FS {
	if p.Root == "" {
		return cmp.Or[fs.FS](builtIn, embed.FS{})
	}
	return os.DirFS(filepath.Join(p.Root, folder))
}

// Agents is the agents folder.
func (p Project) Agents() fs.FS { return p.files("agents", p.BuiltIn.Agents) }

// Tools reads every contract.
func (p Project) Tools() (contract.Catalog, error) {
	return contract.Load(p.functions())
}

// Scenarios reads every scenario.
func (p Project) Scenarios(tools contract.Catalog) (scenario.Set, error) {
	return scenario.Load(p.functions(), tools)
}

// Select returns the tools that are named, or whose function is. With no names it returns all. They are in order.
func Select(tools contract.Catalog, names ...string) (selected []contract.Contract, err error) {
	all := slices.Sorted(maps.Keys(tools))
	for _, name := range names {
		if !slices.ContainsFunc(all, func(tool string) bool { return name == tool || name == tools[tool].Function }) {
			return nil, fault.New(fault.NotFound, fault.CodeUnknownTool, "there is no tool or function %.80q; the tools are %q", name, all)
		}
	}
	for _, name := range all {
		if len(names) == 0 || slices.Contains(names, name) || slices.Contains(names, tools[name].Function) {
			selected = append(selected, tools[name])
		}
	}
	return selected, nil
}

func (p Project) functions() fs.FS { return p.files("functions", p.BuiltIn.Functions) }
