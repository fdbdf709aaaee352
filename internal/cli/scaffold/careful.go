package scaffold

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/domain/exposure"
	"interlock/internal/domain/origin"
	"interlock/shared/contract"
)

const (
	// callsPerDay is how many of the scenario's call a caller's new ceiling has room for, and callersPerTenant how many such callers a tenant's has.
	callsPerDay      = 10
	callersPerTenant = 100
)

// plainName can follow a dot in Cedar, unless it is one of its words.
var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// condition is one of a careful permit's.
type condition struct{ Why, Test string }

// conditions checks each recipient, free text and amount of a tool. A resource that has an owner is checked by that.
func (t *toolPlan) conditions(tool contract.Contract) (all []condition) {
	for _, name := range exposure.Recipients(tool) {
		if t.Owner != "" && tool.Writes() && name == tool.Effect.ResourceField {
			continue
		}
		from := member("context.origin", name)
		test := fmt.Sprintf("%s.user || (%[1]s.trusted && !context.read_untrusted)", from)
		all = append(all, condition{"The user chose it, or a trusted record gave it and no third party's text can have chosen it.", ifGiven(tool, "context.origin", name, test)})
	}
	if tool.Writes() && len(tool.FreeText()) > 0 {
		all = append(all, condition{"Its free text has no link, address, account number or wording from a third party.", "context.text.clean"})
	}
	for _, name := range exposure.Amounts(tool) {
		amount, limit := member("context.arguments", name), t.roomFor(name)
		test := fmt.Sprintf("%s <= %d", amount, limit)
		if contract.KindOf(tool.Input.Document().Properties[name]) == "number" {
			test = fmt.Sprintf(`%s.lessThanOrEqual(decimal("%d.0"))`, amount, limit)
		}
		all = append(all, condition{"This limit, like the ceilings in agent.yaml, is only a guess.", ifGiven(tool, "context.arguments", name, test)})
	}
	return all
}

func member(record, name string) string {
	if plainName.MatchString(name) && !slices.Contains(strings.Fields("true false if then else in like has is"), name) {
		return record + "." + name
	}
	return fmt.Sprintf("%s[%q]", record, name)
}

func ifGiven(tool contract.Contract, record, name, test string) string {
	input := tool.Input.Document()
	if slices.Contains(input.Required, name) && input.Properties[name].Type != "" {
		return test
	}
	return fmt.Sprintf("if %s has %q then %s else true", record, name, test)
}

// roomFor is the most of an amount that one caller gets in a day.
func (t *toolPlan) roomFor(argument string) int64 {
	amount, _ := strconv.ParseFloat(contract.Argument(t.Arguments.JSON(), argument), 64) // One that the scenario lacks counts as 1.
	return callsPerDay * int64(min(max(1, math.Ceil(amount)), 1e12))
}

// planCeilings counts money or an amount where the contract declares one, and otherwise calls.
func (t *toolPlan) planCeilings(tool contract.Contract) {
	e, measure := tool.Effect, "calls: %d"
	t.Limit = callsPerDay
	if amount, err := strconv.ParseInt(contract.Argument(t.Arguments.JSON(), e.AmountField), 10, 64); err == nil && amount > 0 {
		t.Limit, measure = t.roomFor(e.AmountField), "amount: %d"
		if least := tool.Input.Document().Properties[e.AmountField].Minimum; least == nil || *least < 1 {
			t.TenantCalls = callsPerDay * callersPerTenant // Calls for nothing would fit under any sum.
		}
		if e.CurrencyField != "" {
			measure = "money: {" + strings.ToLower(contract.Argument(t.Arguments.JSON(), e.CurrencyField)) + ": %d}"
		}
	}
	t.Ceiling, t.TenantCeiling = fmt.Sprintf(measure, t.Limit), fmt.Sprintf(measure, t.Limit*callersPerTenant)
}

// planExample has the user give each recipient and mention of the scenario's call.
func (t *toolPlan) planExample(tool contract.Contract) {
	arguments := contract.Fields(t.Arguments.JSON())
	t.Origins, t.Mentions = map[string]origin.Origin{}, map[string]origin.Origin{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if slices.Contains(exposure.Recipients(tool), name) {
			t.Origins[name] = origin.User
		}
		if slices.Contains(tool.FreeText(), name) && tool.Writes() {
			t.FreeText = name
			for _, m := range origin.MentionsIn(arguments[name]) {
				t.Mentions[m.Text] = origin.User
			}
		}
	}
}
