package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"interlock/internal/base/config"
	"interlock/internal/cli/stack"
	"interlock/internal/local/project"
	"interlock/shared/fault"
)

// App makes a project in a folder, whose Interlock is from a path or from HOST/PATH@VERSION.
// It writes over nothing, and if it fails it takes away what it wrote.
func App(ctx context.Context, dir, name, from string, env []string) (made Made, err error) {
	if err := module.CheckImportPath(name); err != nil || strings.Split(name, "/")[0] == project.Module {
		return made, fault.New(fault.Validation, "invalid_name", "%.80q cannot be a module's name: give one such as example.com/acme/agents, that does not start with interlock", name)
	}
	root, err := filepath.Abs(dir)
	if err != nil {
		return made, err
	}
	source, err := sourceOf(from, root)
	if err != nil {
		return made, err
	}
	undo, err := claim(root)
	if err != nil {
		return made, err
	}
	if err := fill(ctx, project.Project{Root: root, Env: env}, name, source); err != nil {
		return made, errors.Join(err, undo())
	}
	return Made{Files: []string{dir}, Next: []string{"cd " + dir, "interlock new tool grant_credit", "interlock new agent loyalty --tool grant_credit"}}, nil
}

// sourceOf returns the right side of go.mod's replace line. A relative path stays relative, so that the two can move together.
func sourceOf(from, root string) (string, error) {
	if data, err := os.ReadFile(filepath.Join(from, "go.mod")); err == nil {
		if modfile.ModulePath(data) != project.Module {
			return "", fmt.Errorf("--from: %s is not a checkout of Interlock", from)
		}
		path, err := filepath.Abs(from)
		if err == nil && !filepath.IsAbs(from) {
			path, err = filepath.Rel(root, path)
		}
		if !modfile.IsDirectoryPath(path) {
			path = "./" + path
		}
		return modfile.AutoQuote(filepath.ToSlash(path)), err
	}
	path, version, versioned := strings.Cut(strings.TrimPrefix(from, "https://"), "@")
	if !versioned || module.CheckPath(path) != nil || version == "" || modfile.MustQuote(version) {
		return "", fmt.Errorf("--from: %.200q is neither a folder with Interlock's go.mod, nor HOST/PATH@VERSION such as example.com/acme/interlock.git@v0.1.0", from)
	}
	return path + " " + version, nil
}

// appFiles is all that an app starts with at its top level, but for its README and its .gitignore.
func appFiles() []string {
	return []string{"go.mod", "go.sum", "Makefile", "agents", "functions", "samconfig.toml", "statemachine", stack.FragmentFile, stack.LockFile, templateFile}
}

// claim requires a folder to have none of an app's files. It may be a repository that has others.
func claim(root string) (undo func() error, err error) {
	for _, name := range appFiles() {
		if exists(root, name) {
			return nil, fault.New(fault.Conflict, "already_exists", "%s already has %s; give another folder", root, name)
		}
	}
	ours := appFiles()
	for _, name := range []string{".", "README.md", ".gitignore"} {
		if !exists(root, name) {
			ours = append(ours, name)
		}
	}
	return func() (err error) {
		for _, name := range ours {
			err = errors.Join(err, os.RemoveAll(filepath.Join(root, name)))
		}
		return err
	}, os.MkdirAll(root, 0o755)
}

func fill(ctx context.Context, p project.Project, name, source string) error {
	data := struct{ Module, Name, Source string }{name, path.Base(name), source}
	for file, template := range map[string]string{"go.mod": "go.mod", "Makefile": "Makefile", "README.md": "README.md", stack.FragmentFile: "own.yaml"} {
		text, err := render(template, data)
		if err == nil && !exists(p.Root, file) {
			err = writeFile(p.Root, file, text)
		}
		if err != nil {
			return err
		}
	}
	if _, err := p.Go(ctx, "mod", "tidy"); err != nil {
		return fmt.Errorf("cannot get Interlock from %s. For a private host, set GOPRIVATE to its name.\n%w", source, err)
	}
	if err := copyStarters(ctx, p); err != nil {
		return err
	}
	// The rest is written by the version that the app has, which need not be this one.
	if _, err := p.Go(ctx, "tool", "interlock", "generate"); err != nil {
		return fmt.Errorf("generating the app's files: %w", err)
	}
	_, err := p.Go(ctx, "mod", "tidy")
	return err
}

// copyStarters gives an app its own copy of the settings that it will want to change.
func copyStarters(ctx context.Context, p project.Project) error {
	engine, err := p.Engine(ctx)
	if err != nil {
		return err
	}
	for _, name := range []string{"agents/agents.go", "agents/models.yaml", "agents/limits.yaml", "functions/approve/slack-manifest.yaml", "samconfig.toml"} {
		text, err := config.Text(os.DirFS(engine.Dir), name)
		if err == nil {
			err = writeFile(p.Root, name, text)
		}
		if err != nil {
			return fmt.Errorf("copying %s from Interlock: %w", name, err)
		}
	}
	ignore, err := os.OpenFile(filepath.Join(p.Root, ".gitignore"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = io.WriteString(ignore, "\n# What Interlock builds, and the data of local runs.\n/.aws-sam/\n/.interlock/\n/build/\n")
	return errors.Join(err, ignore.Close())
}
