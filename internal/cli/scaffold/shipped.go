package scaffold

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/local/project"
	"interlock/shared/contract"
)

// copyMark starts a file that follows Interlock's own through each upgrade.
const copyMark = "# make generate copies this file from Interlock. Delete this line to make it your own.\n"

func copyOf(upstream fs.FS, name string) (string, error) {
	text, err := config.Text(upstream, name)
	if err != nil {
		return "", fmt.Errorf("copying %s from Interlock: %w", name, err)
	}
	return copyMark + text, nil
}

// Add gives an app the function of a shipped tool. Its code stays in Interlock, so an upgrade brings its fixes.
func Add(ctx context.Context, p project.Project, name string) (Made, error) {
	if err := p.RequireCheckout(); err != nil {
		return Made{}, err
	}
	engine, err := p.Engine(ctx)
	if err != nil {
		return Made{}, err
	}
	function, tools, err := functionNamed(project.Project{Root: engine.Dir}, name)
	if err != nil {
		return Made{}, err
	}
	n, folder := namesOf(function), "functions/"+function
	n.Module, n.Tool = project.Module, strings.Join(tools, ", ")
	var more []string
	written, err := create(p.Root, folder, map[string]string{"main.go": "main.go", "main_test.go": "shipped_test.go"}, n, func() error {
		copied, err := copyShipped(p.Root, os.DirFS(engine.Dir), folder)
		if err != nil {
			return err
		}
		if _, err := p.Go(ctx, "mod", "tidy"); err != nil {
			return err
		}
		more, err = writeStack(p)
		more = append(copied, more...)
		return err
	})
	return Made{Files: append(written, more...), Next: []string{"interlock tools show " + function, "interlock new agent NAME --tool " + tools[0]}}, err
}

func copyShipped(root string, upstream fs.FS, folder string) (written []string, err error) {
	copies := map[string]string{}
	names, _ := fs.Glob(upstream, folder+"/*") // The pattern is sound.
	for _, name := range names {
		switch path.Ext(name) {
		case ".yaml":
			copies[name], err = copyOf(upstream, name)
		case ".json":
			copies[name], err = config.Text(upstream, name)
		}
		if err != nil {
			return nil, err
		}
	}
	return writeAll(root, copies)
}

// functionNamed returns the function that has a name, or a tool of that name, and the tools that it offers a model.
func functionNamed(p project.Project, name string) (function string, offered []string, err error) {
	tools, err := p.Tools()
	if err != nil {
		return "", nil, err
	}
	if _, isTool := tools[name]; !isTool && slices.Contains(project.FunctionsOf(maps.Values(tools)), "tool-"+name) {
		name = "tool-" + name
	}
	named, err := project.Select(tools, name)
	if err != nil {
		return "", nil, err
	}
	all, err := project.Select(tools, named[0].Function)
	for _, tool := range slices.DeleteFunc(all, contract.Contract.IsCompensation) {
		offered = append(offered, tool.Name)
	}
	return named[0].Function, offered, err
}
