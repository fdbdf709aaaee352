package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/goccy/go-yaml/ast"

	"interlock/internal/base/config"
	"interlock/internal/base/link"
	"interlock/internal/base/redact"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/model"
	"interlock/internal/domain/output"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// settings is agent.yaml.
type settings struct {
	Mode            mode              `yaml:"mode"`
	Model           string            `yaml:"model"`
	FallbackModel   string            `yaml:"fallback_model"`
	PromptVersion   config.Verbatim   `yaml:"prompt_version"`
	Tools           []string          `yaml:"tools"`
	Bounds          bounds            `yaml:"bounds"`
	Approval        approval          `yaml:"approval"`
	Attributes      []string          `yaml:"attributes"`
	Ceilings        []ceilingSettings `yaml:"ceilings"`
	AcceptUnbounded map[string]string `yaml:"accept_unbounded"`
	LinkHosts       link.Hosts        `yaml:"link_hosts"`

	Temperature *float64 `yaml:"temperature"`
	Output      struct {
		Supplied map[string]output.Source `yaml:"supplied"`
	} `yaml:"output"`
	Context   contextSettings             `yaml:"context"`
	SubAgents map[string]subAgentSettings `yaml:"sub_agents"`
	HandOff   bool                        `yaml:"hand_off"`
	Memory    bool                        `yaml:"memory"`

	PersonalData *[]redact.Kind     `yaml:"personal_data"`
	Retention    config.Duration    `yaml:"retention"`
	Guardrail    *guardrailSettings `yaml:"guardrail"`
	Evals        evalSettings       `yaml:"evals"`

	ceilings []ceiling.Ceiling
}

type mode run.Mode

// UnmarshalYAML refuses any other word, since a slip would leave the agent live.
func (m *mode) UnmarshalYAML(node ast.Node) error {
	return config.Scalar(node, m, `"live" or "shadow"`, func(text string) (mode, error) {
		known, ok := map[string]run.Mode{"live": "", "shadow": run.Shadow}[text]
		if !ok {
			return "", errors.ErrUnsupported
		}
		return mode(known), nil
	})
}

type bounds struct {
	Steps        config.Whole    `yaml:"steps"`
	CostUSD      float64         `yaml:"cost_usd"`
	Tokens       config.Whole    `yaml:"tokens"`
	ActiveTime   config.Duration `yaml:"active_time"`
	Age          config.Duration `yaml:"age"`
	ReplyTokens  config.Whole    `yaml:"reply_tokens"`
	HistoryBytes config.Whole    `yaml:"history_bytes"`
	Depth        config.Whole    `yaml:"depth"`
}

type contextSettings struct {
	CompactBytes config.Whole `yaml:"compact_bytes"`
	CompactTurns config.Whole `yaml:"compact_turns"`
	ResultBytes  config.Whole `yaml:"result_bytes"`
}

type approval struct {
	Role    string          `yaml:"role"`
	Expires config.Duration `yaml:"expires"`
}

func defaults() settings {
	return settings{
		Bounds: bounds{
			Steps: 20, CostUSD: 5, Tokens: 2_000_000, ActiveTime: config.Duration(5 * time.Minute), Age: config.Duration(72 * time.Hour),
			ReplyTokens: 4096, HistoryBytes: 640 << 10, Depth: 1,
		},
		Context:   contextSettings{CompactBytes: 256 << 10, CompactTurns: 50, ResultBytes: 32 << 10},
		Retention: config.Duration(DefaultRetention), Evals: evalSettings{Repeats: 3},
		Approval: approval{Role: DefaultApproverRole, Expires: config.Duration(24 * time.Hour)},
	}
}

func (b bounds) frozen() run.Bounds {
	return run.Bounds{
		Steps: int(b.Steps), CostMicroUSD: micros(b.CostUSD), Tokens: int64(b.Tokens),
		ActiveTime: time.Duration(b.ActiveTime), Age: time.Duration(b.Age),
		ReplyTokens: int(b.ReplyTokens), HistoryBytes: int(b.HistoryBytes), Depth: int(b.Depth),
	}
}

// spec lacks what comes from other files.
func (s settings) spec(models map[string]traits) run.Spec {
	c := s.Context
	spec := run.Spec{
		Bounds: s.Bounds.frozen(), Guardrail: s.Guardrail.frozen(), Personal: s.personal(), SubAgents: map[string]run.SubAgent{},
		Context: run.Context{CompactBytes: int(c.CompactBytes), CompactTurns: int(c.CompactTurns), ResultBytes: int(c.ResultBytes)},
	}
	if spec.Guardrail != nil { // Quoting can double a piece.
		spec.Context.ResultBytes = min(spec.Context.ResultBytes, model.MaxGuarded/2-500)
	}
	if s.FallbackModel != "" {
		spec.Fallback = new(models[s.FallbackModel].choice(s.Temperature))
	}
	return spec.On(models[s.Model].choice(s.Temperature))
}

func loadSettings(files fs.FS, name string, models map[string]traits, catalog contract.Catalog) (settings, error) {
	s := defaults()
	doc, err := config.YAML(files, name, &s)
	if err != nil {
		return s, err
	}
	_, noSchema := fs.Stat(files, path.Join(path.Dir(name), schemaFile))
	s.checkModels(doc, models, len(s.Tools)+len(s.SubAgents) > 0 || s.HandOff || s.Memory || noSchema == nil)
	config.Within(doc, *cmp.Or(s.Temperature, new(0.0)), 0, 1, "temperature")
	sources := []output.Source{output.RunID, output.RequestID, output.ConversationID, output.Input}
	for _, field := range slices.Sorted(maps.Keys(s.Output.Supplied)) {
		if !slices.Contains(sources, s.Output.Supplied[field]) {
			doc.Report([]string{"output", "supplied", field}, "the harness cannot supply %q; it has %q", s.Output.Supplied[field], sources)
		}
	}
	if doc.Blank([]string{"mode"}) {
		doc.Report([]string{"mode"}, `mode is blank; write "live" or "shadow"`)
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
	config.Within(doc, s.Bounds.ReplyTokens, 1, maxReplyTokens, "bounds", "reply_tokens")
	config.Within(doc, s.Bounds.HistoryBytes, 0, 16<<20, "bounds", "history_bytes")
	config.Within(doc, s.Bounds.Depth, 1, 5, "bounds", "depth")
	config.Within(doc, s.Context.CompactBytes, 1<<10, 16<<20, "context", "compact_bytes")
	config.Within(doc, s.Context.CompactTurns, 2, 1000, "context", "compact_turns")
	config.Within(doc, s.Context.ResultBytes, 1<<10, 8<<20, "context", "result_bytes")
	config.Within(doc, s.Approval.Expires, second, year, "approval", "expires")
	if s.Approval.Role == "" {
		doc.Report([]string{"approval", "role"}, "role cannot be empty")
	}
	s.checkSubAgents(doc)
	s.checkGovernance(doc)
	s.Evals.check(doc, models)
	s.ceilings = s.readCeilings(doc, catalog)
	s.checkAccepted(doc, catalog)
	return s, doc.Mistakes()
}
