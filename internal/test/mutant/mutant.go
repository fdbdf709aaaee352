// Package mutant builds the product with mistakes put into its source, to show that a check can fail.
// The checkout is not changed, and the product has no switch for this.
package mutant

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/internal/local/project"
	"interlock/internal/prove/workbench"
	"interlock/internal/test/testkit"
)

// Mistake replaces text that occurs once in a file, whose path is from the root of the checkout. With no From, To goes at the end.
type Mistake struct{ File, From, To string }

// Of returns a tool with these mistakes.
func Of(t *testing.T, tool string, mistakes ...Mistake) workbench.Subject {
	subjects, err := workbench.Subjects(t.Context(), project.Builder{Project: Checkout(t, mistakes...), Dir: t.TempDir()}, tool)
	testkit.Must(t, err)
	return subjects[0]
}

// Checkout returns the project, with an environment in which the go command sees these mistakes.
func Checkout(t *testing.T, mistakes ...Mistake) project.Project {
	checkout, err := project.Find(".", os.Environ())
	testkit.Must(t, err)
	replaced := map[string]string{}
	for _, m := range mistakes {
		file := filepath.Join(checkout.Root, m.File)
		if replaced[file] == "" {
			replaced[file] = filepath.Join(t.TempDir(), filepath.Base(file))
			testkit.Must(t, os.WriteFile(replaced[file], testkit.Read(t, file), 0o600))
		}
		source := string(testkit.Read(t, replaced[file]))
		if m.From == "" {
			m.From, m.To = source, source+m.To
		}
		if strings.Count(source, m.From) != 1 {
			t.Fatalf("%s must have %q exactly once", m.File, m.From)
		}
		testkit.Must(t, os.WriteFile(replaced[file], []byte(strings.Replace(source, m.From, m.To, 1)), 0o600))
	}
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	testkit.Must(t, os.WriteFile(overlay, []byte(`{"Replace":`+testkit.Encode(t, replaced)+"}"), 0o600))
	checkout.Env = append(checkout.Env, "GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+overlay)
	return checkout
}
