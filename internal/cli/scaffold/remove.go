package scaffold

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"interlock/internal/local/dev"
	"interlock/internal/local/project"
	"interlock/shared/fault"
)

// Remove takes a tool's function out of a project and its stack. Its folder is moved aside, since it may hold work that was never committed.
func Remove(ctx context.Context, d dev.Deployment, name string) (Made, error) {
	p := d.Project
	if err := p.RequireCheckout(); err != nil {
		return Made{}, err
	}
	function, tools, err := functionNamed(p, name)
	if err != nil {
		return Made{}, err
	}
	if len(tools) > 1 && slices.Contains(tools, name) {
		return Made{}, fmt.Errorf("%s is one of the tools of %s, which are %s; name that function to remove them all", name, function, strings.Join(tools, ", "))
	}
	if err := checkUnused(ctx, d, function); err != nil {
		return Made{}, err
	}
	folder, aside := filepath.Join(p.Root, "functions", function), filepath.Join(".interlock", "removed", function+time.Now().Format("-20060102-150405.000"))
	if err := os.MkdirAll(filepath.Dir(filepath.Join(p.Root, aside)), 0o700); err != nil {
		return Made{}, err
	}
	if err := os.Rename(folder, filepath.Join(p.Root, aside)); err != nil {
		return Made{}, err
	}
	written, err := writeStack(p)
	if err != nil {
		return Made{}, errors.Join(err, os.Rename(filepath.Join(p.Root, aside), folder))
	}
	return Made{Files: append(written, aside), Next: []string{"make generate", "deploy once its runs have ended; a ledger's table is kept"}}, nil
}

func checkUnused(ctx context.Context, d dev.Deployment, function string) error {
	var users []string
	for _, name := range d.Agents.Names() {
		if slices.Contains(project.FunctionsOf(maps.Values(d.Agents[name].Tools)), function) {
			users = append(users, "agents/"+name)
		}
	}
	for _, other := range slices.Sorted(maps.Keys(d.Scenarios)) {
		if other != function && d.Scenarios[other].Sandbox == function && exists(d.Project.Root, "functions/"+function+"/sandbox") {
			users = append(users, "functions/"+other+"/scenario.yaml")
		}
	}
	module, moduleErr := d.Project.ModulePath()
	listed, err := d.Project.Go(ctx, "list", "-e", "-f", `{{.ImportPath}} {{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}`, "./...")
	inside := func(path string) bool { return strings.HasPrefix(path+"/", module+"/functions/"+function+"/") }
	for line := range strings.Lines(string(listed)) {
		if paths := strings.Fields(line); !inside(paths[0]) && slices.ContainsFunc(paths, inside) {
			users = append(users, "the package "+paths[0])
		}
	}
	if len(users) > 0 {
		return fault.New(fault.Conflict, "still_used", "%s is still used by %s", function, strings.Join(users, ", "))
	}
	return errors.Join(moduleErr, err)
}
