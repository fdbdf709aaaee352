package exposure

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"interlock/internal/domain/agent"
	"interlock/shared/contract"
)

// Gap is a permit that lets a third party's value through with nobody asked.
type Gap struct {
	Rule string
	Line int
	Tool string
	// Unchecked is "recipient", "link" or "amount".
	Unchecked, Argument string
}

func (g Gap) String() string {
	remedy := map[string]string{
		"recipient": fmt.Sprintf("require context.origin.%s.user or .trusted, or compare it or its owner with the caller", g.Argument),
		"link":      "require context.text.clean, or context.text.links.trusted",
		"amount":    fmt.Sprintf("compare context.arguments.%s with a limit", g.Argument),
	}[g.Unchecked]
	return fmt.Sprintf("the permit %q lets an unchecked %s through unattended, in %q of %s; %s", g.Rule, g.Unchecked, g.Argument, g.Tool, remedy)
}

const (
	// hugeAmount is about the most that Cedar's decimal holds.
	hugeAmount = "900000000000000"
	// tokenMaximum is the least maximum that only says how large a number's type is.
	tokenMaximum = 1e9
)

// Gaps tries a hostile value in each recipient, free text and amount of an agent's tools.
func Gaps(a agent.Agent) (gaps []Gap) {
	for _, name := range slices.Sorted(maps.Keys(a.Tools)) {
		tool := a.Tools[name]
		if tool.IsCompensation() {
			continue // No model can call it.
		}
		for _, argument := range slices.Sorted(maps.Keys(tool.Input.Document().Properties)) {
			unchecked, value := hostile(tool, argument)
			if value == nil {
				continue
			}
			for _, permit := range a.Policy.Probe(name, argument, value) {
				if !permit.Confirmed {
					gaps = append(gaps, Gap{Rule: permit.ID, Line: permit.Line, Tool: name, Unchecked: unchecked, Argument: argument})
				}
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return a.Line - b.Line })
	return gaps
}

// hostile returns what an attacker would put in an argument. It is nil if that gains them nothing.
func hostile(tool contract.Contract, argument string) (kind string, value json.RawMessage) {
	schema := tool.Input.Document().Properties[argument]
	switch {
	case slices.Contains(Amounts(tool), argument):
		if largest(schema) < tokenMaximum {
			return "", nil
		}
		return "amount", json.RawMessage(hugeAmount)
	case slices.Contains(Recipients(tool), argument):
		kind, value = "recipient", json.RawMessage(`"https://someone@unlisted.invalid/"`)
	case slices.Contains(tool.FreeText(), argument) && tool.Writes():
		kind, value = "link", json.RawMessage(`"See https://unlisted.invalid/"`)
	default:
		return "", nil
	}
	if contract.KindOf(schema) == "array" {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	return kind, value
}
