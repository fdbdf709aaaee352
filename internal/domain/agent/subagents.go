package agent

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/base/config"
	"interlock/internal/base/pattern"
)

var subAgentName = pattern.Lazy(`^[a-z][a-z0-9_-]{0,39}$`)

// subAgentSettings has its prompt in a file of its name. Its budget defaults to its agent's.
type subAgentSettings struct {
	Purpose string        `yaml:"purpose"`
	Tools   []string      `yaml:"tools"`
	Steps   *config.Whole `yaml:"steps"`
	CostUSD *float64      `yaml:"cost_usd"`
}

func (s settings) checkSubAgents(doc *config.Document) {
	for _, name := range slices.Sorted(maps.Keys(s.SubAgents)) {
		sub, at := s.SubAgents[name], func(keys ...string) []string { return append([]string{"sub_agents", name}, keys...) }
		if !subAgentName().MatchString(name) || name == "prompt" {
			doc.Report(at(), "%q cannot name a sub-agent; use up to 40 lower-case letters, digits, _ and -", name)
		}
		if strings.TrimSpace(sub.Purpose) == "" {
			doc.Report(at("purpose"), "a sub-agent needs a purpose, which tells the model when to use it")
		}
		for i, tool := range sub.Tools {
			other, delegates := strings.CutPrefix(tool, builtin.DelegateTo)
			if _, exists := s.SubAgents[other]; !slices.Contains(s.Tools, tool) && (!delegates || !exists) {
				doc.Report(at("tools", strconv.Itoa(i)), "%q is not one of the agent's tools, and a sub-agent can have no other", tool)
			}
		}
		config.Within(doc, *cmp.Or(sub.Steps, &s.Bounds.Steps), 1, s.Bounds.Steps, at("steps")...)
		config.Within(doc, *cmp.Or(sub.CostUSD, &s.Bounds.CostUSD), 0.000001, s.Bounds.CostUSD, at("cost_usd")...)
	}
}
