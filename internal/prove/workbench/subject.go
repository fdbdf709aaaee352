// Package workbench puts one tool's real binary behind the real harness, with a scripted model, a
// sandbox for its downstream, a clock that can skip, and a way to break each boundary.
package workbench

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"interlock/internal/base/redact"
	"interlock/internal/base/strict"
	"interlock/internal/local/process"
	"interlock/internal/local/project"
	"interlock/internal/local/scenario"
	"interlock/shared/contract"
)

// Subject is a tool, and all that is needed to run it.
type Subject struct {
	Tool contract.Contract
	// Call is from the scenario. For a compensation, it is the call that is to be undone.
	Call    scenario.Call
	Catalog contract.Catalog
	Project project.Project
	// Again has each bench start with the same action made once, longer ago than its window. That
	// is a decoy for a look-up which goes by the arguments, and not by the key.
	Again bool
	// Before are calls that each bench starts with, so that Call has a state to change.
	Before []scenario.Arguments

	scenario          scenario.Scenario
	function, sandbox process.Config
	// server opens the scenario's test server, if it has one.
	server func() (*realServer, error)
}

// Subjects builds the tools that are named, as project.Select does, and adds their compensations.
// A test server that one of them starts runs until the context ends.
func Subjects(ctx context.Context, builder project.Builder, names ...string) ([]Subject, error) {
	catalog, err := builder.Tools()
	if err != nil {
		return nil, err
	}
	scenarios, err := builder.Scenarios(catalog)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if undo := catalog[contract.UndoOf(name)]; undo.IsCompensation() {
			names = append(slices.Clip(names), undo.Name)
		}
	}
	tools, err := project.Select(catalog, names...)
	if err != nil {
		return nil, err
	}
	commands, err := builder.Build(ctx, project.FunctionsOf(slices.Values(tools)), scenarios)
	if err != nil {
		return nil, err
	}
	var subjects []Subject
	for _, tool := range tools {
		s := Subject{Tool: tool, Catalog: catalog, Project: builder.Project}
		s.scenario, err = scenarios[tool.Function].WithEnvironment(builder.Env)
		if err != nil {
			return nil, fmt.Errorf("functions/%s/scenario.yaml: %w", tool.Function, err)
		}
		s.server = sync.OnceValues(func() (*realServer, error) { return s.openServer(ctx, filepath.Join(builder.Dir, "server-"+tool.Name)) })
		s.function, s.sandbox = commands.Functions[tool.Function], commands.Sandboxes[s.scenario.Sandbox]
		var has bool
		s.Call, has = scenario.First(s.scenario.Templates, s.offered().Name)
		if !has {
			return nil, fmt.Errorf("functions/%s/scenario.yaml needs a call to %s", tool.Function, s.offered().Name)
		}
		subjects = append(subjects, s)
	}
	return subjects, nil
}

// offered is the tool that the model calls.
func (s Subject) offered() contract.Contract {
	if s.Tool.IsCompensation() {
		return s.Catalog[s.Tool.Effect.Undoes]
	}
	return s.Tool
}

// Foreign reports whether the tool is an executable, and was not built from Go source.
func (s Subject) Foreign() bool { return filepath.Base(s.function.Path) == "bootstrap" }

// Secrets returns the sandbox's values of the tool's secrets.
func (s Subject) Secrets() (values []string) {
	for _, name := range s.Tool.Data.Secrets {
		if value := s.scenario.Env[name]; value != "" {
			values = append(values, string(value))
		}
	}
	return values
}

// Reworded returns the call's arguments with other model text, wherever the schema allows that.
func (s Subject) Reworded(text string) json.RawMessage {
	tool, arguments := s.offered(), s.Call.Arguments.JSON()
	for _, path := range tool.ModelText {
		var decoded any
		if strict.KeepNumbers(arguments, &decoded) != nil {
			break
		}
		changed, _ := json.Marshal(strict.At(decoded, redact.Steps(path), func(any) any { return text })) // It has been JSON before.
		if _, rejection := tool.CheckInput(changed); rejection == nil {
			arguments = changed
		}
	}
	return arguments
}
