package run

import (
	"slices"
	"time"

	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
	"interlock/internal/domain/output"
)

// Spec is what a run freezes when it starts, so that a deploy never mixes
// versions within it. Policy is left out: authority is always today's.
type Spec struct {
	Model  string       `json:"model"`
	Prices model.Prices `json:"prices"`
	Cache  bool         `json:"cache"`
	System string       `json:"system"`
	Tools  []model.Tool `json:"tools"`
	Bounds Bounds       `json:"bounds"`

	// Temperature is nil, and CanForce false, for a model that refuses them.
	Temperature *float64            `json:"temperature,omitempty"`
	CanForce    bool                `json:"can_force,omitempty"`
	Guardrail   *model.GuardrailRef `json:"guardrail,omitempty"`
	// BaseModel is the model behind an ID that does not name it. MaxTokens is its longest reply, if that is known.
	BaseModel string         `json:"base_model,omitempty"`
	MaxTokens int            `json:"max_tokens,omitempty"`
	Thinking  model.Thinking `json:"thinking,omitzero"`
	// Fallback answers in an outage of Model.
	Fallback *ModelChoice `json:"fallback,omitempty"`
	// Output is nil for the default, {"reply": string}.
	Output    *output.Shape       `json:"output,omitempty"`
	Context   Context             `json:"context,omitzero"`
	Personal  []redact.Kind       `json:"personal,omitempty"`
	SubAgents map[string]SubAgent `json:"sub_agents,omitempty"`
}

// Offers reports whether the model is given a tool.
func (s Spec) Offers(tool string) bool {
	return slices.ContainsFunc(s.Tools, func(t model.Tool) bool { return t.Name == tool })
}

// Context keeps prompts small.
type Context struct {
	// Passing either of these has the older messages summarized.
	CompactBytes int `json:"compact_bytes"`
	CompactTurns int `json:"compact_turns"`
	// ResultBytes is how much of one result is sent at a time.
	ResultBytes int `json:"result_bytes"`
}

// Bounds end a run. None is optional.
type Bounds struct {
	Steps        int           `json:"steps"`
	CostMicroUSD int64         `json:"cost_micro_usd"`
	Tokens       int64         `json:"tokens"`
	ActiveTime   time.Duration `json:"active_time"`
	Age          time.Duration `json:"age"`
	ReplyTokens  int           `json:"reply_tokens"`
	HistoryBytes int           `json:"history_bytes"`
	// Depth is how many levels of sub-agents there can be below the run.
	Depth int `json:"depth,omitempty"`
}

// Provenance says what produced a result.
type Provenance struct {
	ModelID       string `json:"model_id"`
	PromptVersion string `json:"prompt_version"`
	PromptHash    string `json:"prompt_hash"`
	ToolsHash     string `json:"tools_hash"`
	// PolicyHash is the policy when the run started. Each ruling records its own.
	PolicyHash string `json:"policy_hash"`
	FallbackUse
}
