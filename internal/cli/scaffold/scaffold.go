// Package scaffold writes a project's files: a new app, a tool, an agent, and whatever is generated from those.
package scaffold

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"interlock/shared/fault"
)

//go:embed templates
var templates embed.FS

// maxName leaves a stack's name room in the 64 characters of a function's.
const maxName = 32

var wellNamed = regexp.MustCompile(`^[a-z][a-z0-9]*([_-][a-z][a-z0-9]*)*$`)

// Made is what was written, what to know of it, and what to try next.
type Made struct{ Files, Notes, Next []string }

func checkName(name string) error {
	if !wellNamed.MatchString(name) || len(name) > maxName {
		return fault.New(fault.Validation, "invalid_name",
			"%.80q cannot be a name: use up to %d characters, in lower-case words that each start with a letter, joined by _ or -", name, maxName)
	}
	return nil
}

func render[T any](name string, data T) (string, error) {
	t, err := template.New(path.Base(name)+".tmpl").Funcs(template.FuncMap{"json": func(value any) (string, error) {
		encoded, err := json.Marshal(value)
		return string(encoded), err
	}}).ParseFS(templates, "templates/"+name+".tmpl")
	if err != nil {
		return "", err
	}
	var text bytes.Buffer
	err = t.Execute(&text, data)
	rendered := strings.ReplaceAll(text.String(), "\r\n", "\n")
	if err != nil || path.Ext(name) != ".go" {
		return rendered, err
	}
	formatted, err := format.Source([]byte(rendered)) // The order of its imports depends on the module's name.
	return string(formatted), err
}

// create makes a new folder of files, each from the template that it maps to, and then calls
// finish. If anything fails, the folder is taken away again.
func create[T any](root, folder string, files map[string]string, data T, finish func() error) (written []string, err error) {
	dir := filepath.Join(root, folder)
	if err := os.Mkdir(dir, 0o755); errors.Is(err, fs.ErrExist) {
		return nil, fault.New(fault.Conflict, "already_exists", "%s already exists", folder)
	} else if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, renderErr := render(files[name], data)
		err = errors.Join(err, renderErr, writeFile(dir, name, text))
		written = append(written, path.Join(folder, name))
	}
	if err == nil {
		err = finish()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return written, nil
}

func exists(root, name string) bool {
	_, err := os.Lstat(filepath.Join(root, name))
	return !errors.Is(err, fs.ErrNotExist)
}

func writeFile(root, name, text string) error {
	file := filepath.Join(root, name)
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644))
}
