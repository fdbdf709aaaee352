package exposure

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/policy"
	"interlock/shared/contract"
)

// AnyCurrency stands for every currency together, where no ceiling lists them.
const AnyCurrency = "any"

// Write is what one tool can do.
type Write struct {
	Tool string        `json:"tool"`
	Risk contract.Risk `json:"risk"`
	// Material is set if a production deploy needs it bounded, or else Accepted, which is the reason in agent.yaml.
	Material bool   `json:"material"`
	Bounded  bool   `json:"bounded"`
	Accepted string `json:"accepted,omitempty"`
	// Who may trigger it. It is empty if every call needs an approver.
	Who []string `json:"who"`
	// Admitted is what the tool's contract asks of them besides.
	Admitted []string `json:"contract_admits,omitempty"`
	// Counts is the argument that Money or Amount adds up.
	Counts string `json:"counts,omitempty"`
	Caller Most   `json:"caller"`
	Tenant Most   `json:"tenant"`
}

// Most is what one caller's calls, or one tenant's, can come to in a day.
type Most struct {
	Calls Bound `json:"calls"`
	// Money is in minor units, by currency. A currency that is not listed has none.
	Money map[string]Bound `json:"money,omitempty"`
	// Amount takes its place for what has no currency.
	Amount *Bound `json:"amount,omitempty"`
	// Ceilings are those that the figures rest on.
	Ceilings []string `json:"ceilings,omitempty"`
}

func (m Most) bounded() bool {
	return m.Calls != Unbounded && (m.Amount == nil || *m.Amount != Unbounded) && !slices.Contains(slices.Collect(maps.Values(m.Money)), Unbounded)
}

func writeOf(a agent.Agent, tool contract.Contract, callerCalls, tenantCalls Bound) Write {
	w := Write{Tool: tool.Name, Risk: tool.Risk, Material: Material(tool), Accepted: a.AcceptUnbounded[tool.Name], Who: []string{}, Admitted: admitted(tool.Access)}
	w.Counts = tool.Effect.AmountField
	if undeclared := Amounts(tool); w.Counts == "" && len(undeclared) > 0 {
		w.Counts = undeclared[0]
	}
	size := callSize{tool: tool, counts: w.Counts}
	for _, permit := range a.Policy.Permits(tool.Name, w.Counts) {
		size.most, w.Who = max(size.most, Bound(permit.Most)), append(w.Who, who(permit))
	}
	if len(w.Who) == 0 {
		callerCalls, tenantCalls = 0, 0
	}
	own := slices.DeleteFunc(slices.Clone(a.Ceilings), func(c ceiling.Ceiling) bool {
		return !c.Covers(tool.Name) || c.Per == ceiling.PerResource
	})
	w.Caller = size.within(own, callerCalls)
	w.Tenant = size.within(slices.DeleteFunc(own, func(c ceiling.Ceiling) bool { return c.Per != ceiling.PerTenant }), tenantCalls)
	w.Bounded = w.Tenant.bounded()
	return w
}

// callSize is what one call can move.
type callSize struct {
	tool   contract.Contract
	counts string
	// most is what policy allows.
	most Bound
}

// within joins some ceilings: a limit on calls also limits what they move, and a limit on that also limits the calls.
func (s callSize) within(ceilings []ceiling.Ceiling, calls Bound) Most {
	m, sums := Most{Calls: calls}, map[string]Bound{AnyCurrency: Unbounded}
	for _, c := range ceilings {
		m.Ceilings = append(m.Ceilings, c.Name)
		switch {
		case c.Calls:
			m.Calls = min(m.Calls, Bound(c.Limit))
		case c.Money == nil:
			sums[AnyCurrency] = min(sums[AnyCurrency], Bound(c.Limit))
		default:
			sums = lesser(sums, c.Money)
		}
	}
	if s.counts == "" {
		return m
	}
	schema := s.tool.Input.Document().Properties[s.counts]
	each := max(min(s.most, largest(schema)), mostBelowZero(schema))
	var total Bound
	for currency, sum := range sums {
		sums[currency] = min(sum, m.Calls.times(each))
		total = total.plus(sum)
	}
	if least := smallest(schema); least > 0 && total != Unbounded {
		m.Calls = min(m.Calls, total/least)
	}
	if s.tool.Effect.CurrencyField != "" {
		m.Money = sums
	} else {
		m.Amount = new(sums[AnyCurrency])
	}
	return m
}

// lesser keeps only the currencies that both allow.
func lesser(sums map[string]Bound, limits map[string]int64) map[string]Bound {
	both := map[string]Bound{}
	for currency, limit := range limits {
		if sum := min(Bound(limit), max(sums[currency], sums[AnyCurrency])); sum > 0 {
			both[currency] = sum
		}
	}
	return both
}

func who(permit policy.Permit) string {
	text := fmt.Sprintf("%s, under %q", permit.Who, permit.ID)
	if permit.Confirmed {
		text += ", once they have confirmed it"
	}
	return text
}

func admitted(access contract.Access) (needs []string) {
	for label, listed := range map[string][]string{"the roles": access.Roles, "the users": access.Principals, "the tenants": access.Tenants} {
		if len(listed) > 0 && !slices.Contains(listed, contract.Anyone) {
			needs = append(needs, label+" "+strings.Join(listed, ", "))
		}
	}
	slices.Sort(needs)
	return needs
}
