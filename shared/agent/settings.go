package agent

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"interlock/shared/ceiling"
	"interlock/shared/config"
	"interlock/shared/contract"
	"interlock/shared/model"
	"interlock/shared/run"
)

// settings is agent.yaml.
type settings struct {
	Model         string            `yaml:"model"`
	PromptVersion config.Verbatim   `yaml:"prompt_version"`
	Tools         []string          `yaml:"tools"`
	Bounds        bounds            `yaml:"bounds"`
	Approval      approval          `yaml:"approval"`
	Attributes    []string          `yaml:"attributes"`
	Ceilings      []ceilingSettings `yaml:"ceilings"`

	ceilings []ceiling.Ceiling
}

type bounds struct {
	Steps        config.Whole    `yaml:"steps"`
	CostUSD      float64         `yaml:"cost_usd"`
	Tokens       config.Whole    `yaml:"tokens"`
	ActiveTime   config.Duration `yaml:"active_time"`
	Age          config.Duration `yaml:"age"`
	ReplyTokens  config.Whole    `yaml:"reply_tokens"`
	HistoryBytes config.Whole    `yaml:"history_bytes"`
}

type approval struct {
	Role    string          `yaml:"role"`
	Expires config.Duration `yaml:"expires"`
}

func defaults() settings {
	return settings{
		Bounds: bounds{
			Steps: 20, CostUSD: 5, Tokens: 2_000_000, ActiveTime: config.Duration(5 * time.Minute), Age: config.Duration(72 * time.Hour),
			ReplyTokens: 4096, HistoryBytes: 640 << 10,
		},
		Approval: approval{Role: DefaultApproverRole, Expires: config.Duration(24 * time.Hour)},
	}
}

func (b bounds) frozen() run.Bounds {
	return run.Bounds{
		Steps: int(b.Steps), CostMicroUSD: micros(b.CostUSD), Tokens: int64(b.Tokens),
		ActiveTime: time.Duration(b.ActiveTime), Age: time.Duration(b.Age),
		ReplyTokens: int(b.ReplyTokens), HistoryBytes: int(b.HistoryBytes),
	}
}

func loadSettings(files fs.FS, name string, models map[string]model.Prices, catalog contract.Catalog) (settings, error) {
	s := defaults()
	doc, err := config.YAML(files, name, &s)
	if err != nil {
		return s, err
	}
	if _, priced := models[s.Model]; !pinned(s.Model) {
		doc.Report([]string{"model"}, "%q is not a pinned model ID; give a full Bedrock ID, not an alias", s.Model)
	} else if !priced {
		doc.Report([]string{"model"}, "the model %q has no prices in %s", s.Model, modelsFile)
	}
	if s.PromptVersion == "" {
		doc.Report([]string{"prompt_version"}, "prompt_version is required")
	}
	for i, tool := range s.Tools {
		at := []string{"tools", fmt.Sprint(i)}
		if _, known := catalog[tool]; !known {
			doc.Report(at, "unknown tool %q; the tools are %q", tool, slices.Sorted(maps.Keys(catalog)))
		} else if catalog[tool].IsCompensation() {
			doc.Report(at, "%q is a compensation, which only an operator can order; list %q alone", tool, catalog[tool].Effect.Undoes)
		} else if slices.Index(s.Tools, tool) < i {
			doc.Report(at, "the tool %q is listed twice", tool)
		}
	}
	const second, year = config.Duration(time.Second), config.Duration(365 * 24 * time.Hour)
	config.Within(doc, s.Bounds.Steps, 1, 10_000, "bounds", "steps")
	config.Within(doc, s.Bounds.CostUSD, 0.000001, 100_000, "bounds", "cost_usd")
	config.Within(doc, s.Bounds.Tokens, 1, 1_000_000_000, "bounds", "tokens")
	config.Within(doc, s.Bounds.ActiveTime, second, year, "bounds", "active_time")
	config.Within(doc, s.Bounds.Age, second, year, "bounds", "age")
	config.Within(doc, s.Bounds.ReplyTokens, 1, 1_000_000, "bounds", "reply_tokens")
	config.Within(doc, s.Bounds.HistoryBytes, 0, 16<<20, "bounds", "history_bytes")
	config.Within(doc, s.Approval.Expires, second, year, "approval", "expires")
	if s.Approval.Role == "" {
		doc.Report([]string{"approval", "role"}, "role cannot be empty")
	}
	s.ceilings = s.readCeilings(doc, catalog)
	return s, doc.Mistakes()
}
