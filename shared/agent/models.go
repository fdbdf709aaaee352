package agent

import (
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

// listPrices are in US dollars per million tokens.
type listPrices struct {
	Input      float64 `yaml:"input"`
	Output     float64 `yaml:"output"`
	CacheRead  float64 `yaml:"cache_read"`
	CacheWrite float64 `yaml:"cache_write"`
}

func loadModels(files fs.FS) (map[string]model.Prices, error) {
	var listed map[string]listPrices
	doc, err := config.YAML(files, modelsFile, &listed)
	if err != nil {
		return nil, err
	}
	const least, most = 0.000001, 1000
	models := map[string]model.Prices{}
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		p := listed[id]
		config.Within(doc, p.Input, least, most, id, "input")
		config.Within(doc, p.Output, least, most, id, "output")
		if p.CacheRead != 0 || p.CacheWrite != 0 {
			config.Within(doc, p.CacheRead, least, most, id, "cache_read")
			config.Within(doc, p.CacheWrite, least, most, id, "cache_write")
		}
		models[id] = model.Prices{Input: micros(p.Input), Output: micros(p.Output), CacheRead: micros(p.CacheRead), CacheWrite: micros(p.CacheWrite)}
	}
	return models, doc.Mistakes()
}

func micros(dollars float64) int64 { return int64(math.Round(dollars * 1e6)) }
