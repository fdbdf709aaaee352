package agent

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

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
	Steps        whole    `yaml:"steps"`
	CostUSD      float64  `yaml:"cost_usd"`
	Tokens       whole    `yaml:"tokens"`
	ActiveTime   duration `yaml:"active_time"`
	Age          duration `yaml:"age"`
	ReplyTokens  whole    `yaml:"reply_tokens"`
	HistoryBytes whole    `yaml:"history_bytes"`
}

type approval struct {
	Role    string   `yaml:"role"`
	Expires duration `yaml:"expires"`
}

func defaults() settings {
	return settings{
		Bounds: bounds{
			Steps: 20, CostUSD: 5, Tokens: 2_000_000, ActiveTime: duration(5 * time.Minute), Age: duration(72 * time.Hour),
			ReplyTokens: 4096, HistoryBytes: 640 << 10,
		},
		Approval: approval{Role: "approver", Expires: duration(24 * time.Hour)},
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
	const second, year = duration(time.Second), duration(365 * 24 * time.Hour)
	within(doc, s.Bounds.Steps, 1, 10_000, "bounds", "steps")
	within(doc, s.Bounds.CostUSD, 0.000001, 100_000, "bounds", "cost_usd")
	within(doc, s.Bounds.Tokens, 1, 1_000_000_000, "bounds", "tokens")
	within(doc, s.Bounds.ActiveTime, second, year, "bounds", "active_time")
	within(doc, s.Bounds.Age, second, year, "bounds", "age")
	within(doc, s.Bounds.ReplyTokens, 1, 1_000_000, "bounds", "reply_tokens")
	within(doc, s.Bounds.HistoryBytes, 0, 16<<20, "bounds", "history_bytes")
	within(doc, s.Approval.Expires, second, year, "approval", "expires")
	if s.Approval.Role == "" {
		doc.report([]string{"approval", "role"}, "role cannot be empty")
	}
	return s, doc.mistakes()
}
