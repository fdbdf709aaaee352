package agent

import (
	"cmp"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"

	"interlock/internal/base/config"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
)

const (
	modelsFile = "models.yaml"
	// minThinkingBudget is Claude's.
	minThinkingBudget = 1024
	maxReplyTokens    = 1_000_000
)

var (
	// A pinned ID need not have a date or a version: newer ones have neither.
	modelID = regexp.MustCompile(`^(arn:[a-z-]+:bedrock:[a-z0-9-]*:\d*:[a-z-]+/[\w.:/-]+|[a-z0-9-]+(\.[\w-]+)+(:\w+)*)$`)
	alias   = regexp.MustCompile(`(?i)\b(latest|current|default|stable|prompt-router)\b`)
)

func pinned(id string) bool { return modelID.MatchString(id) && !alias.MatchString(id) }

// traits are a model's prices, in US dollars per million tokens, and what it accepts.
type traits struct {
	Input      float64 `yaml:"input"`
	Output     float64 `yaml:"output"`
	CacheRead  float64 `yaml:"cache_read"`
	CacheWrite float64 `yaml:"cache_write"`

	ForcedTool  bool `yaml:"forced_tool_choice"`
	Temperature bool `yaml:"temperature"`

	BaseModel      string       `yaml:"base_model"`
	MaxTokens      config.Whole `yaml:"max_output_tokens"`
	ThinkingBudget config.Whole `yaml:"thinking_budget"`
	Effort         string       `yaml:"reasoning_effort"`

	id string
}

func (t traits) family() model.Family { return model.FamilyOf(cmp.Or(t.BaseModel, t.id)) }

func (t traits) maxTokens() int { return cmp.Or(int(t.MaxTokens), t.family().MaxTokens) }

// claudeThinks reports whether it is asked to reason in the way that rules out a temperature and a forced tool.
func (t traits) claudeThinks() bool {
	return t.ThinkingBudget > 0 || (t.Effort != "" && t.family().Effort == model.ClaudeEffort)
}

// choice has an explicit temperature wherever it can, which is 0 unless one is chosen.
func (t traits) choice(temperature *float64) run.ModelChoice {
	c := run.ModelChoice{
		Model: t.id, BaseModel: t.BaseModel, MaxTokens: t.maxTokens(), Cache: t.CacheRead > 0, CanForce: t.ForcedTool && !t.claudeThinks(),
		Prices:   model.Prices{Input: micros(t.Input), Output: micros(t.Output), CacheRead: micros(t.CacheRead), CacheWrite: micros(t.CacheWrite)},
		Thinking: model.Thinking{Budget: int(t.ThinkingBudget), Effort: t.Effort},
	}
	if t.Temperature && !t.claudeThinks() {
		c.Temperature = cmp.Or(temperature, new(0.0))
	}
	return c
}

func checkModel(doc *config.Document, id string, models map[string]traits, keys ...string) {
	if _, priced := models[id]; !pinned(id) {
		doc.Report(keys, "%q is not a pinned model ID; give a full Bedrock ID, not an alias", id)
	} else if !priced {
		doc.Report(keys, "the model %q has no prices in %s", id, modelsFile)
	}
}

// checkModels holds an agent's settings to what its models accept.
func (s settings) checkModels(doc *config.Document, models map[string]traits, usesTools bool) {
	for _, use := range [][2]string{{"model", s.Model}, {"fallback_model", s.FallbackModel}} {
		key, id := use[0], use[1]
		if key == "fallback_model" && id == "" {
			continue
		}
		checkModel(doc, id, models, key)
		if usesTools && models[id].family().NoTools {
			doc.Report([]string{key}, "%q cannot call tools, which an agent with tools, sub-agents or an output schema needs", id)
		}
	}
	if s.FallbackModel != "" && s.FallbackModel == s.Model {
		doc.Report([]string{"fallback_model"}, "the fallback is the agent's own model; name another model, or another profile of it")
	}
	switch m := models[s.Model]; {
	case s.Temperature == nil:
	case m.claudeThinks():
		doc.Report([]string{"temperature"}, "%s has %q think, and it then takes no temperature", modelsFile, s.Model)
	case !m.Temperature:
		doc.Report([]string{"temperature"}, "%s does not say that %q takes a temperature", modelsFile, s.Model)
	}
}

func loadModels(files fs.FS) (map[string]traits, error) {
	var listed map[string]traits
	doc, err := config.YAML(files, modelsFile, &listed)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		t := listed[id]
		t.id = id
		if t.CacheRead != 0 && t.family().Caching == model.CachesApartFromTools {
			t.CacheWrite = cmp.Or(t.CacheWrite, t.Input) // Nova's price list has no price for it.
		}
		t.checkPrices(doc)
		t.checkReplies(doc)
		listed[id] = t
	}
	return listed, doc.Mistakes()
}

func (t traits) checkPrices(doc *config.Document) {
	const least, most = 0.000001, 1000
	config.Within(doc, t.Input, least, most, t.id, "input")
	config.Within(doc, t.Output, least, most, t.id, "output")
	if t.CacheRead != 0 || t.CacheWrite != 0 {
		config.Within(doc, t.CacheRead, least, most, t.id, "cache_read")
		config.Within(doc, t.CacheWrite, least, most, t.id, "cache_write")
	}
}

func (t traits) checkReplies(doc *config.Document) {
	if t.BaseModel != "" && !pinned(t.BaseModel) {
		doc.Report([]string{t.id, "base_model"}, "%q is not a model's ID", t.BaseModel)
	}
	config.Within(doc, t.MaxTokens, 0, maxReplyTokens, t.id, "max_output_tokens")
	switch budget, effort := []string{t.id, "thinking_budget"}, []string{t.id, "reasoning_effort"}; {
	case t.ThinkingBudget != 0 && t.Effort != "":
		doc.Report(budget, "give a thinking_budget or a reasoning_effort, and not both")
	case t.ThinkingBudget != 0 && !t.family().Budget:
		doc.Report(budget, "this model takes no thinking_budget; %s", t.otherWayToThink())
	case t.ThinkingBudget != 0:
		config.Within(doc, t.ThinkingBudget, minThinkingBudget, config.Whole(cmp.Or(t.maxTokens(), maxReplyTokens)-1), budget...)
	case t.Effort != "" && t.efforts() == nil:
		doc.Report(effort, "this model takes no reasoning_effort; %s", t.otherWayToThink())
	case t.Effort != "" && !slices.Contains(t.efforts(), t.Effort):
		doc.Report(effort, "reasoning_effort is %q; for this model it is one of %q", t.Effort, t.efforts())
	}
}

func (t traits) efforts() []string {
	switch t.family().Effort {
	case "":
		return nil
	case model.NovaEffort: // At "high" it takes no limit on its reply, so no cost could be bounded.
		return []string{"low", "medium"}
	case model.ClaudeEffort:
		return []string{"low", "medium", "high", "xhigh", "max"}
	default:
		return []string{"low", "medium", "high"}
	}
}

func (t traits) otherWayToThink() string {
	switch family := t.family(); {
	case family.Budget:
		return "give it a thinking_budget"
	case family.Effort != "":
		return "give it a reasoning_effort"
	default:
		return "if its ID does not name the model behind it, give that as base_model"
	}
}

func micros(dollars float64) int64 { return int64(math.Round(dollars * 1e6)) }
