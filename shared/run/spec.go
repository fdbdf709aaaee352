package run

import (
	"time"

	"interlock/shared/model"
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
}

// Provenance says what produced a result.
type Provenance struct {
	ModelID       string `json:"model_id"`
	PromptVersion string `json:"prompt_version"`
	PromptHash    string `json:"prompt_hash"`
	ToolsHash     string `json:"tools_hash"`
	// PolicyHash is the policy when the run started. Each ruling records its own.
	PolicyHash string `json:"policy_hash"`
}
