package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/base/config"
	"interlock/internal/base/digest"
	"interlock/internal/domain/model"
	"interlock/internal/domain/output"
	"interlock/internal/domain/run"
)

// The files that an agent's folder may lack.
const (
	schemaFile = "output.schema.json"
	// CasesFile holds its evals.
	CasesFile = "evals.jsonl"
)

const submitRule = "Give your final answer by calling " + builtin.Submit + ", and in no other way."

// folder is one agent's.
type folder struct {
	files fs.FS
	name  string
}

func (f folder) path(file string) string { return path.Join(f.name, file) }

// checkNames refuses a near miss of an optional file's name, which would otherwise be ignored.
func (f folder) checkNames() error {
	entries, err := fs.ReadDir(f.files, f.name)
	letters := strings.NewReplacer(".", "", "-", "", "_", "", " ", "")
	for _, entry := range entries {
		for _, file := range []string{schemaFile, CasesFile} {
			_, missing := fs.Stat(f.files, f.path(file))
			name, stem := letters.Replace(strings.ToLower(entry.Name())), letters.Replace(strings.TrimSuffix(file, path.Ext(file)))
			if missing != nil && strings.HasPrefix(name, stem) && !entry.IsDir() {
				return fmt.Errorf("%s:1: this file would be ignored; name it %s", f.path(entry.Name()), file)
			}
		}
	}
	return err
}

func (f folder) prompt(file string) (string, error) {
	text, err := config.Text(f.files, f.path(file))
	text = strings.TrimSpace(text)
	if err == nil && text == "" {
		err = fmt.Errorf("%s:1: the prompt is empty", f.path(file))
	}
	return text, err
}

func system(parts ...string) string {
	return strings.Join(append(parts, model.PlaceholderRule, model.BoundaryRule), "\n\n")
}

// addPrompts comes after addOutput, since a typed answer adds a rule.
func (a *Agent) addPrompts(dir folder, s settings) error {
	prompt, err := dir.prompt("prompt.md")
	a.Spec.System = system(prompt)
	if a.Spec.Output != nil {
		a.Spec.System = system(prompt, submitRule)
	}
	wording := []string{prompt}
	for _, name := range slices.Sorted(maps.Keys(s.SubAgents)) {
		sub := s.SubAgents[name]
		prompt, subErr := dir.prompt(name + ".md")
		wording, err = append(wording, sub.Purpose, prompt), errors.Join(err, subErr)
		a.Spec.SubAgents[name] = run.SubAgent{
			System: system(prompt, "Your task comes from another agent. End with a short summary of what you found and did: it is all that that agent will see."),
			Tools:  sub.Tools, Steps: int(*cmp.Or(sub.Steps, &s.Bounds.Steps)), CostMicroUSD: micros(*cmp.Or(sub.CostUSD, &s.Bounds.CostUSD)),
		}
	}
	a.Wording = digest.Of(wording...)
	return err
}

func (a *Agent) addOutput(dir folder, s settings) error {
	file := dir.path(schemaFile)
	text, err := config.Text(dir.files, file)
	if errors.Is(err, fs.ErrNotExist) && len(s.Output.Supplied) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	var schema json.RawMessage
	if err := config.JSON(file, 1, text, &schema); err != nil {
		return err
	}
	shape := output.Shape{Supplied: s.Output.Supplied}
	shape.Schema, err = json.Marshal(schema)
	if err != nil { // Compact, so that its spacing changes no hash.
		return err
	}
	asked, err := shape.ForModel()
	if err != nil {
		return fmt.Errorf("%s:1: %w", file, err)
	}
	a.Spec.Output, a.Spec.Tools = &shape, append(a.Spec.Tools, outputTool(asked))
	return nil
}
