package agent

import (
	"cmp"

	"interlock/internal/base/config"
	"interlock/internal/domain/run"
)

// Evals is the standard that an agent holds itself to.
type Evals struct {
	// PassMark is the share of cases that must pass in every repeat. It is zero if the agent states none.
	PassMark float64
	Repeats  int
	// Judge is the model that grades what no schema can.
	Judge run.ModelChoice
}

type evalSettings struct {
	PassMark float64      `yaml:"pass_mark"`
	Repeats  config.Whole `yaml:"repeats"`
	Judge    string       `yaml:"judge"`
}

func (s evalSettings) check(doc *config.Document, models map[string]traits) {
	config.Within(doc, s.PassMark, 0, 1, "evals", "pass_mark")
	config.Within(doc, s.Repeats, 1, 100, "evals", "repeats")
	if s.Judge != "" {
		checkModel(doc, s.Judge, models, "evals", "judge")
	}
}

func (s evalSettings) read(agentsModel string, models map[string]traits) Evals {
	entry := models[cmp.Or(s.Judge, agentsModel)]
	entry.ThinkingBudget, entry.Effort = 0, "" // A verdict is short.
	return Evals{PassMark: s.PassMark, Repeats: int(s.Repeats), Judge: entry.choice(nil)}
}
