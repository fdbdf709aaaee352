package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/cli/promptlock"
	"interlock/internal/cli/stack"
	"interlock/internal/local/dev"
	"interlock/internal/local/project"
)

const (
	templateFile = "template.yaml"
	// editedFile keeps a template that someone changed by hand.
	editedFile       = "template.edited.yaml"
	stateMachineFile = "statemachine/approval.asl.json"
)

// Generate brings all that is generated up to date: the contracts, the prompt versions and the stack. It returns the files that it wrote.
func Generate(ctx context.Context, p project.Project) (written []string, err error) {
	functions, err := p.Generated()
	for _, function := range functions {
		changed, contractErr := p.Generate(ctx, function)
		if changed {
			written = append(written, path.Join("functions", function, "contract.json"))
		}
		err = errors.Join(err, contractErr)
	}
	if err != nil {
		return written, err
	}
	stale, err := staleCopies(ctx, p) // The scenarios among them are needed to load the project.
	copied, writeErr := writeAll(p.Root, stale)
	written = append(written, copied...)
	if err := errors.Join(err, writeErr); err != nil {
		return written, err
	}
	d, err := dev.LoadProject(p, p.Agents())
	if err != nil {
		return written, err
	}
	for _, name := range d.Agents.Names() {
		added, err := promptlock.Record(filepath.Join(p.Root, "agents"), name, d.Agents[name])
		if err != nil {
			return written, err
		}
		if added {
			written = append(written, path.Join("agents", name, promptlock.File))
		}
	}
	generated, err := writeStack(p)
	return append(written, generated...), err
}

// Check fails if Generate would write a contract, or any part of the stack.
func Check(ctx context.Context, p project.Project) error {
	functions, err := p.Generated()
	for _, function := range functions {
		err = errors.Join(err, p.Check(ctx, function))
	}
	if err != nil {
		return err
	}
	copies, copiesErr := staleCopies(ctx, p)
	generated, err := staleStack(p)
	if names := append(slices.Sorted(maps.Keys(copies)), slices.Sorted(maps.Keys(generated))...); len(names) > 0 {
		err = errors.Join(err, fmt.Errorf("%s is out of date; run make generate", strings.Join(names, " and ")))
	}
	return errors.Join(copiesErr, err)
}

func writeStack(p project.Project) ([]string, error) {
	stale, err := staleStack(p)
	if err != nil {
		return nil, err
	}
	was, err := config.Text(os.DirFS(p.Root), templateFile)
	if now, replaced := stale[templateFile]; replaced && err == nil && stack.IsEdited(was) {
		if err := refuseLoss(was, now); err != nil {
			return nil, err
		}
		kept := editedFile
		for n := 2; exists(p.Root, kept); n++ {
			kept = fmt.Sprintf("template.edited-%d.yaml", n)
		}
		stale[kept] = was
	}
	return writeAll(p.Root, stale)
}

// refuseLoss is for a template that was written by hand. A deploy would delete whatever the generated one lacks.
func refuseLoss(was, now string) error {
	if stack.IsGenerated(was) {
		return nil
	}
	lost, err := stack.Lost(was, now)
	if err == nil && len(lost) > 0 {
		err = fmt.Errorf("template.yaml has %s, which the generated one would not. Move each to stack.yaml, or to its tool's stack.yaml. "+
			"To do without them, rename template.yaml to %s", strings.Join(lost, ", "), editedFile)
	}
	return err
}

// staleStack returns those of the stack's files that are not what they should be, with what that is.
func staleStack(p project.Project) (map[string]string, error) {
	files := os.DirFS(p.Root)
	d, err := dev.LoadProject(p, p.Agents())
	if err != nil {
		return nil, err
	}
	lock, err := stack.ReadLock(files)
	if err == nil {
		lock, err = lock.With(d.Agents, d.Tools)
	}
	if err != nil {
		return nil, err
	}
	template, templateErr := stack.Generate(stack.Source{Files: files, Tools: d.Tools, Scenarios: d.Scenarios, Lock: lock})
	contracts, err := render("contracts.go", len(d.Tools) > 0)
	if err := errors.Join(templateErr, err); err != nil {
		return nil, err
	}
	return differing(files, map[string]string{templateFile: template, stack.LockFile: lock.Text(), "functions/contracts.go": contracts}), nil
}

// staleCopies is staleStack for what an app takes from Interlock: its mains, its declared tools' too, its state machine, and the files of its shipped tools.
func staleCopies(ctx context.Context, p project.Project) (map[string]string, error) {
	module, moduleErr := p.ModulePath()
	engine, err := p.Engine(ctx)
	if err := errors.Join(moduleErr, err); err != nil {
		return nil, err
	}
	files, upstream := os.DirFS(p.Root), os.DirFS(engine.Dir)
	wanted, err := declaredMains(p)
	if err != nil {
		return nil, err
	}
	wanted[stateMachineFile], err = config.Text(upstream, stateMachineFile)
	for name, embeds := range map[string]bool{"turn": true, "api": true, "chat": true, "approve": true, "release": true, "sweep": false} {
		if main := path.Join("functions", name, "main.go"); err == nil && !exists(p.Root, main) {
			wanted[main], err = render("function.go", struct {
				Name, Module string
				Embeds       bool
			}{name, module, embeds})
		}
	}
	copies, _ := fs.Glob(files, "functions/tool-*/*.yaml") // The pattern is sound.
	for _, name := range copies {
		if text, _ := config.Text(files, name); err == nil && strings.HasPrefix(text, copyMark) {
			wanted[name], err = copyOf(upstream, name)
		}
	}
	if err != nil {
		return nil, err
	}
	return differing(files, wanted), nil
}

// differing allows for a checkout's line endings.
func differing(files fs.FS, wanted map[string]string) map[string]string {
	maps.DeleteFunc(wanted, func(name, text string) bool {
		now, err := config.Text(files, name)
		return err == nil && now == text
	})
	return wanted
}

func writeAll(root string, files map[string]string) (written []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := writeFile(root, name, files[name]); err != nil {
			return written, err
		}
		written = append(written, name)
	}
	return written, nil
}
