package model

import (
	"regexp"

	"interlock/internal/base/pattern"
)

// Family is what some of Bedrock's models accept. The zero value is a model of which nothing is known,
// which gets what its entry in models.yaml claims, and nothing that is optional.
type Family struct {
	NoSystem, NoTools bool
	NoImages, NoPDFs  bool
	Forcing           Forcing
	Caching           Caching
	// Status is set if a result may say that it is an error.
	Status bool
	// LoneCalls is set if a message that has calls can have no text.
	LoneCalls bool
	// WholeCalls is set if it cannot stream a reply while it has tools.
	WholeCalls bool
	// Citations is set if it can be asked to cite a PDF, without which it reads only the text, and a scan has none.
	Citations bool
	// ShortIDs is set if a call's ID must be nine letters and digits.
	ShortIDs bool
	// InlineSchemas is set if a schema can have no references, and BareRoot if its root can have only type, properties and required.
	InlineSchemas, BareRoot bool
	Reasoning               ReasoningRule
	// Budget is set if it takes a thinking budget. Effort is how it is given a reasoning effort, if it is.
	Budget bool
	Effort EffortStyle
	// MaxTokens is the longest reply that can be asked for. It is zero if that is not known.
	MaxTokens int
}

// Forcing is how far a model can be made to call a tool.
type Forcing int

// The degrees of forcing.
const (
	ForcesNamedTool Forcing = iota
	ForcesAnyTool
	ForcesNothing
)

// Caching is where a model takes cache points.
type Caching int

// The places for cache points.
const (
	CachesAnywhere Caching = iota
	CachesApartFromTools
	CachesNothing
)

// ReasoningRule is which reasoning blocks a model takes back.
type ReasoningRule int

// The rules for reasoning.
const (
	TakesSigned ReasoningRule = iota
	TakesUnsigned
	TakesNone
)

// EffortStyle names the fields in which a model is given a reasoning effort.
type EffortStyle string

// The styles.
const (
	ClaudeEffort EffortStyle = "claude"
	NovaEffort   EffortStyle = "nova"
	OpenAIEffort EffortStyle = "openai"
	QwenEffort   EffortStyle = "qwen"
)

// Thinking asks a model to reason before it replies. At most one field is set.
type Thinking struct {
	Budget int    `json:"budget,omitempty"`
	Effort string `json:"effort,omitempty"`
}

// familyRules apply in order, so a later one refines an earlier. They rest on Bedrock's user guide and model cards,
// and on what other clients of Converse have found. Where those differ, the stricter is taken.
var familyRules = []struct {
	ids   func() *regexp.Regexp
	apply func(*Family)
}{
	{pattern.Lazy(`anthropic\.claude`), func(f *Family) { f.Status, f.Citations, f.Effort = true, true, ClaudeEffort }},
	{pattern.Lazy(`claude-(3|\w+-4-(1|5|2025))`), func(f *Family) { f.Effort, f.Budget, f.MaxTokens = "", true, 64_000 }},
	{pattern.Lazy(`claude-\w+-4-6`), func(f *Family) { f.Budget = true }},
	{pattern.Lazy(`claude-opus-4-(1|2025)`), func(f *Family) { f.MaxTokens = 32_000 }},
	{pattern.Lazy(`claude-3-5`), func(f *Family) { f.Budget, f.MaxTokens = false, 8192 }},
	{pattern.Lazy(`claude-3-5-haiku`), func(f *Family) { f.NoImages = true }},
	{pattern.Lazy(`claude-3-(haiku|sonnet|opus|5-sonnet-20240620)`), func(f *Family) { f.Budget, f.Citations, f.MaxTokens = false, false, 4096 }},

	{pattern.Lazy(`amazon\.nova`), func(f *Family) {
		*f = Family{Status: true, Caching: CachesApartFromTools, InlineSchemas: true, BareRoot: true, Reasoning: TakesNone, MaxTokens: 10_000}
	}},
	{pattern.Lazy(`nova-micro`), func(f *Family) { f.NoImages, f.NoPDFs = true, true }},
	{pattern.Lazy(`amazon\.nova-2`), func(f *Family) { f.Reasoning, f.Effort, f.MaxTokens = TakesUnsigned, NovaEffort, 64_000 }},

	{pattern.Lazy(`\b(meta|mistral|qwen|deepseek|writer)\.|openai\.gpt-oss|amazon\.titan`), func(f *Family) {
		*f = Family{NoImages: true, Forcing: ForcesNothing, Caching: CachesNothing, Reasoning: TakesNone, MaxTokens: 8000}
	}},
	{pattern.Lazy(`llama3-2-(11|90)b|llama4|pixtral|mistral-large-3|ministral|magistral|qwen3-vl|vision`), func(f *Family) { f.NoImages = false }},
	{pattern.Lazy(`meta\.llama`), func(f *Family) { f.LoneCalls, f.WholeCalls = true, true }},
	{pattern.Lazy(`meta\.llama3`), func(f *Family) { f.MaxTokens = 4096 }},
	{pattern.Lazy(`llama3-(8|70)b`), func(f *Family) { f.NoTools, f.MaxTokens = true, 2048 }},
	{pattern.Lazy(`llama3-2-[13]b|deepseek\.r1`), func(f *Family) { f.NoTools = true }},
	{pattern.Lazy(`\bmistral\.`), func(f *Family) { f.LoneCalls, f.WholeCalls, f.ShortIDs = true, true, true }},
	{pattern.Lazy(`mistral-large`), func(f *Family) { f.Forcing = ForcesAnyTool }},
	{pattern.Lazy(`mistral-\w+-2402`), func(f *Family) { f.MaxTokens = 4096 }},
	{pattern.Lazy(`mistral-large-3`), func(f *Family) { f.MaxTokens = 32_000 }},
	{pattern.Lazy(`mistral-7b|mixtral`), func(f *Family) { f.NoSystem, f.NoTools, f.MaxTokens = true, true, 4096 }},
	{pattern.Lazy(`amazon\.titan`), func(f *Family) { f.NoSystem, f.NoTools, f.MaxTokens = true, true, 3072 }},
	{pattern.Lazy(`qwen\.qwen3`), func(f *Family) { f.Effort = QwenEffort }},
	{pattern.Lazy(`deepseek\.v3`), func(f *Family) { f.InlineSchemas = true }},
	{pattern.Lazy(`openai\.gpt-oss`), func(f *Family) {
		f.InlineSchemas, f.Reasoning, f.Effort, f.MaxTokens = true, TakesUnsigned, OpenAIEffort, 16_000
	}},
}

// FamilyOf knows a model by its ID, by that of an inference profile, or by an ARN that ends in either.
func FamilyOf(id string) (family Family) {
	for _, rule := range familyRules {
		if rule.ids().MatchString(id) {
			rule.apply(&family)
		}
	}
	return family
}
