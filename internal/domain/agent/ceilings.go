package agent

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/domain/ceiling"
	"interlock/shared/contract"
)

// maxCeilings keeps a write's reservations inside the transaction that grants it.
const maxCeilings = 8

type ceilingSettings struct {
	Name   string                  `yaml:"name"`
	Tools  []string                `yaml:"tools"`
	Per    string                  `yaml:"per"`
	Period string                  `yaml:"period"`
	Money  map[string]config.Whole `yaml:"money"`
	Amount *config.Whole           `yaml:"amount"`
	Calls  *config.Whole           `yaml:"calls"`
}

func (s settings) readCeilings(doc *config.Document, catalog contract.Catalog) (ceilings []ceiling.Ceiling) {
	scopes := []string{ceiling.PerResource, ceiling.PerUser, ceiling.PerTenant}
	for _, name := range s.Attributes {
		scopes = append(scopes, ceiling.PerAttribute+name)
	}
	applying := map[string]int{}
	for i, written := range s.Ceilings {
		at := func(keys ...string) []string { return append([]string{"ceilings", strconv.Itoa(i)}, keys...) }
		c := written.read(doc, at)
		if c.Name == "" || slices.ContainsFunc(ceilings, func(other ceiling.Ceiling) bool { return other.Name == c.Name }) {
			doc.Report(at("name"), "a ceiling needs a name of its own")
		}
		if !slices.Contains(scopes, c.Per) {
			doc.Report(at("per"), "per is %q; it must be one of %q", c.Per, scopes)
		}
		if len(c.Tools) == 0 {
			doc.Report(at("tools"), "a ceiling needs tools")
		}
		for j, tool := range c.Tools {
			applying[tool]++
			if applying[tool] > maxCeilings {
				doc.Report(at("tools"), "%q has more than %d ceilings", tool, maxCeilings)
			}
			if problem := unfit(c, catalog[tool].Effect, slices.Contains(s.Tools, tool)); problem != "" {
				doc.Report(at("tools", strconv.Itoa(j)), "%q %s", tool, problem)
			}
		}
		ceilings = append(ceilings, c)
	}
	return ceilings
}

func (s ceilingSettings) read(doc *config.Document, at func(...string) []string) ceiling.Ceiling {
	c := ceiling.Ceiling{Name: s.Name, Tools: s.Tools, Per: s.Per, Daily: s.Period == "day", Calls: s.Calls != nil}
	if s.Period != "day" && s.Period != "ever" {
		doc.Report(at("period"), `period is %q; it must be "day" or "ever"`, s.Period)
	}
	measures := 0
	for key, limit := range map[string]*config.Whole{"amount": s.Amount, "calls": s.Calls} {
		if limit != nil {
			c.Limit, measures = int64(*limit), measures+1
			config.Within(doc, c.Limit, 0, ceiling.MaxLimit, at(key)...)
		}
	}
	if len(s.Money) > 0 {
		c.Money, measures = map[string]int64{}, measures+1
	}
	for currency, limit := range s.Money {
		if _, twice := c.Money[strings.ToLower(currency)]; twice {
			doc.Report(at("money", currency), "the currency %q is listed twice", currency)
		}
		c.Money[strings.ToLower(currency)] = int64(limit)
		config.Within(doc, int64(limit), 0, ceiling.MaxLimit, at("money", currency)...)
	}
	if measures != 1 {
		doc.Report(at(), "a ceiling needs exactly one of money, amount and calls")
	}
	return c
}

// unfit says why a ceiling cannot count a tool's calls.
func unfit(c ceiling.Ceiling, effect *contract.Effect, listed bool) string {
	switch {
	case !listed:
		return "is not one of the agent's tools"
	case effect == nil:
		return "is a read, and only writes have ceilings"
	case c.Calls:
		return ""
	case effect.AmountField == "":
		return "declares no amount, so its ceiling must count calls"
	case c.Money == nil && effect.CurrencyField != "":
		return "moves money, so its ceiling must be in money or calls"
	case c.Money != nil && effect.CurrencyField == "":
		return "declares no currency, so its ceiling cannot be in money"
	default:
		return ""
	}
}

// MinReason keeps a reason from being a token word.
const MinReason = 10

func (s settings) checkAccepted(doc *config.Document, catalog contract.Catalog) {
	for _, tool := range slices.Sorted(maps.Keys(s.AcceptUnbounded)) {
		at := []string{"accept_unbounded", tool}
		if !slices.Contains(s.Tools, tool) || !catalog[tool].Writes() {
			doc.Report(at, "%q is not one of the agent's writes", tool)
		} else if len(strings.TrimSpace(s.AcceptUnbounded[tool])) < MinReason {
			doc.Report(at, "say why %s may be unbounded, in at least %d characters", tool, MinReason)
		}
	}
}
