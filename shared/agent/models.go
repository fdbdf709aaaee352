package agent

import (
	"cmp"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"

	"interlock/shared/config"
	"interlock/shared/model"
)

const modelsFile = "models.yaml"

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

	prices model.Prices
}

// temperature is explicit wherever it can be, and 0 unless one is chosen.
func (t traits) temperature(chosen *float64) *float64 {
	if !t.Temperature {
		return nil
	}
	return cmp.Or(chosen, new(0.0))
}

func checkModel(doc *config.Document, id string, models map[string]traits, keys ...string) {
	if _, priced := models[id]; !pinned(id) {
		doc.Report(keys, "%q is not a pinned model ID; give a full Bedrock ID, not an alias", id)
	} else if !priced {
		doc.Report(keys, "the model %q has no prices in %s", id, modelsFile)
	}
}

func loadModels(files fs.FS) (map[string]traits, error) {
	var listed map[string]traits
	doc, err := config.YAML(files, modelsFile, &listed)
	if err != nil {
		return nil, err
	}
	const least, most = 0.000001, 1000
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		p := listed[id]
		config.Within(doc, p.Input, least, most, id, "input")
		config.Within(doc, p.Output, least, most, id, "output")
		if p.CacheRead != 0 || p.CacheWrite != 0 {
			config.Within(doc, p.CacheRead, least, most, id, "cache_read")
			config.Within(doc, p.CacheWrite, least, most, id, "cache_write")
		}
		p.prices = model.Prices{Input: micros(p.Input), Output: micros(p.Output), CacheRead: micros(p.CacheRead), CacheWrite: micros(p.CacheWrite)}
		listed[id] = p
	}
	return listed, doc.Mistakes()
}

func micros(dollars float64) int64 { return int64(math.Round(dollars * 1e6)) }
