// Package stack generates template.yaml: one flat template, from the engine's part, each tool's contract and
// stack.yaml, the agents' models, and the project's own stack.yaml. It is pure.
package stack

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"interlock/internal/local/scenario"
	"interlock/shared/contract"
)

//go:embed engine tool.yaml grants.yaml
var parts embed.FS

// FragmentFile is the name of a project's or a tool's own part of the stack.
const FragmentFile = "stack.yaml"

// Source is what a template is made from.
type Source struct {
	// Files is the project's root.
	Files     fs.FS
	Tools     contract.Catalog
	Scenarios scenario.Set
	Lock      Lock
}

// Generate returns the template.
func Generate(source Source) (string, error) {
	engine := struct {
		Functions       []function
		Ledgers, Models []string
	}{}
	var functionsErr, modelsErr error
	engine.Functions, functionsErr = functionsOf(source)
	engine.Models, modelsErr = source.Lock.modelResources()
	if err := errors.Join(functionsErr, modelsErr); err != nil {
		return "", err
	}
	for _, f := range engine.Functions {
		if f.Writes {
			engine.Ledgers = append(engine.Ledgers, f.Ledger())
		}
	}
	var doc document
	names, _ := fs.Glob(parts, "engine/*.yaml") // The pattern is sound.
	for _, name := range names {
		if err := doc.addPart(name, "Interlock", engine); err != nil {
			return "", err
		}
	}
	for _, f := range engine.Functions {
		if err := errors.Join(doc.addPart("tool.yaml", "functions/"+f.Name, f), doc.add(f.own)); err != nil {
			return "", err
		}
	}
	own, err := readFragment(source.Files, FragmentFile, sections())
	if err == nil {
		err = doc.add(own)
	}
	if err != nil {
		return "", err
	}
	return doc.text()
}

// addPart adds one of our own parts, which errors put down to an owner.
func (d *document) addPart(name, owner string, data any) error {
	part, err := render(name, data)
	if err != nil {
		return fmt.Errorf("%s: %w", owner, err)
	}
	part.file, part.generated = owner, true
	return d.add(part)
}

func render(name string, data any) (fragment, error) {
	t, err := template.New(path.Base(name)).Funcs(template.FuncMap{"yaml": indented}).ParseFS(parts, name)
	var text strings.Builder
	if err == nil {
		err = t.Execute(&text, data)
	}
	if err != nil {
		return fragment{}, err
	}
	return parseFragment(name, text.String(), toolSections())
}

// indented writes a value on lines of its own, to follow a key.
func indented(spaces int, value any) (string, error) {
	text, err := encode(value)
	margin := "\n" + strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(strings.TrimSpace(text), "\n", margin), err
}

func encode(value any) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return text.String(), err
}
