package agent

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/goccy/go-yaml/ast"

	"interlock/shared/contract"
	"interlock/shared/model"
	"interlock/shared/run"
)

// settings is agent.yaml.
type settings struct {
	Model         string   `yaml:"model"`
	PromptVersion verbatim `yaml:"prompt_version"`
	Tools         []string `yaml:"tools"`
	Bounds        bounds   `yaml:"bounds"`
	Approval      approval `yaml:"approval"`
}

type bounds struct {
	Steps        int           `yaml:"steps"`
	CostUSD      float64       `yaml:"cost_usd"`
	Tokens       int64         `yaml:"tokens"`
	ActiveTime   time.Duration `yaml:"active_time"`
	Age          time.Duration `yaml:"age"`
	ReplyTokens  int           `yaml:"reply_tokens"`
	HistoryBytes int           `yaml:"history_bytes"`
}

type approval struct {
	Role    string        `yaml:"role"`
	Expires time.Duration `yaml:"expires"`
}

// verbatim is a scalar as it was typed, so that version 1.10 is not read as 1.1.
type verbatim string

func (v *verbatim) UnmarshalYAML(node ast.Node) error {
	if _, scalar := node.(ast.ScalarNode); scalar && node.Type() != ast.NullType {
		*v = verbatim(node.GetToken().Value)
	}
	return nil
}

func defaults() settings {
	return settings{
		Bounds: bounds{
			Steps: 20, CostUSD: 5, Tokens: 2_000_000, ActiveTime: 5 * time.Minute, Age: 72 * time.Hour,
			ReplyTokens: 4096, HistoryBytes: 640 << 10,
		},
		Approval: approval{Role: "approver", Expires: 24 * time.Hour},
	}
}

func (b bounds) frozen() run.Bounds {
	return run.Bounds{
		Steps: b.Steps, CostMicroUSD: micros(b.CostUSD), Tokens: b.Tokens, ActiveTime: b.ActiveTime, Age: b.Age,
		ReplyTokens: b.ReplyTokens, HistoryBytes: b.HistoryBytes,
	}
}

func loadSettings(files fs.FS, name string, models map[string]model.Prices, catalog contract.Catalog) (settings, error) {
	s := defaults()
	doc, err := readYAML(files, name, &s)
	if err != nil {
		return s, err
	}
	if _, priced := models[s.Model]; !pinned(s.Model) {
		doc.report([]string{"model"}, "%q is not a pinned model ID; give a full Bedrock ID, not an alias", s.Model)
	} else if !priced {
		doc.report([]string{"model"}, "the model %q has no prices in %s", s.Model, modelsFile)
	}
	if s.PromptVersion == "" {
		doc.report([]string{"prompt_version"}, "prompt_version is required")
	}
	for i, tool := range s.Tools {
		at := []string{"tools", fmt.Sprint(i)}
		if _, known := catalog[tool]; !known {
			doc.report(at, "unknown tool %q; the tools are %q", tool, slices.Sorted(maps.Keys(catalog)))
		} else if slices.Index(s.Tools, tool) < i {
			doc.report(at, "the tool %q is listed twice", tool)
		}
	}
	const year = 365 * 24 * time.Hour
	within(doc, s.Bounds.Steps, 1, 10_000, "bounds", "steps")
	within(doc, s.Bounds.CostUSD, 0.000001, 100_000, "bounds", "cost_usd")
	within(doc, s.Bounds.Tokens, 1, 1_000_000_000, "bounds", "tokens")
	within(doc, s.Bounds.ActiveTime, time.Millisecond, year, "bounds", "active_time")
	within(doc, s.Bounds.Age, time.Second, year, "bounds", "age")
	within(doc, s.Bounds.ReplyTokens, 1, 1_000_000, "bounds", "reply_tokens")
	within(doc, s.Bounds.HistoryBytes, 0, 16<<20, "bounds", "history_bytes")
	within(doc, s.Approval.Expires, time.Second, year, "approval", "expires")
	if s.Approval.Role == "" {
		doc.report([]string{"approval", "role"}, "role cannot be empty")
	}
	return s, doc.mistakes()
}
