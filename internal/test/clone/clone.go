// Package clone gives a test its own copy of the checkout, and a shell in it.
package clone

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"interlock/internal/local/project"
	"interlock/internal/test/testkit"
)

// Clone is a copy of the project as it is shipped.
type Clone struct {
	project.Project
	t *testing.T
}

// New copies the checkout, less what is hidden or built. What `go install` makes is on the clone's PATH.
func New(t *testing.T) Clone {
	source, err := project.Find(".", nil)
	testkit.Must(t, err)
	root, bin := t.TempDir(), t.TempDir()
	testkit.Must(t, fs.WalkDir(os.DirFS(source.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, name == ".":
			return err
		case entry.IsDir() && (strings.HasPrefix(name, ".") || slices.Contains([]string{"build", "dist"}, name)):
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(filepath.Join(root, name), 0o700)
		default:
			return os.WriteFile(filepath.Join(root, name), testkit.Read(t, filepath.Join(source.Root, name)), 0o600)
		}
	}))
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "MAKE") })
	return Clone{project.Project{Root: root, Env: slices.Concat(env, testkit.Env("GOBIN="+bin, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH")))}, t}
}

// With returns the same clone for a subtest, with more in its environment.
func (c Clone) With(t *testing.T, env ...string) Clone {
	c.t, c.Env = t, slices.Concat(c.Env, env)
	return c
}

// In returns the same shell in another folder.
func (c Clone) In(dir string) Clone {
	c.Root = dir
	return c
}

// Path is that of a file in the clone.
func (c Clone) Path(name string) string { return filepath.Join(c.Root, name) }

// Read returns a file's text.
func (c Clone) Read(name string) string { return string(testkit.Read(c.t, c.Path(name))) }

// Write replaces a file's text.
func (c Clone) Write(name, text string) {
	testkit.Must(c.t, os.MkdirAll(filepath.Dir(c.Path(name)), 0o700))
	testkit.Must(c.t, os.WriteFile(c.Path(name), []byte(text), 0o600))
}

// Edit replaces text that occurs once in a file.
func (c Clone) Edit(name, from, to string) {
	c.t.Helper()
	if strings.Count(c.Read(name), from) != 1 {
		c.t.Fatalf("%s must have %q exactly once", name, from)
	}
	c.Write(name, strings.Replace(c.Read(name), from, to, 1))
}

// Run gives a line to the shell, requires an exit code, and returns all that was printed.
func (c Clone) Run(line string, code int) string {
	c.t.Helper()
	command := exec.CommandContext(c.t.Context(), "sh", "-c", line)
	command.Dir, command.Env = c.Root, c.Env
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		c.t.Fatalf("%s: %v, want exit %d:\n%s", line, err, code, output)
	}
	return string(output)
}
