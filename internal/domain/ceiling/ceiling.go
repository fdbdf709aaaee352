// Package ceiling limits what pre-authorized calls may add up to. It is pure:
// it says what a call counts towards, and the journal keeps the totals.
package ceiling

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/digest"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// MaxLimit keeps totals far from overflow. An amount that is over it, or negative, fits under no ceiling.
const MaxLimit = 1_000_000_000_000_000

// What a ceiling can keep a total for. Totals never cross tenants.
const (
	PerResource = "resource"
	PerUser     = "user"
	PerTenant   = "tenant"
	// PerAttribute is followed by the name of one of the caller's attributes.
	PerAttribute = "attributes."
)

// Ceiling is one limit. Agents that give a ceiling the same name, Per and Daily share its totals.
type Ceiling struct {
	Name  string
	Tools []string
	Per   string
	// Daily starts each total again at midnight UTC. Otherwise it never does.
	Daily bool

	// Money is in minor units, by currency. One that is not listed has a limit of zero.
	Money map[string]int64
	// Limit applies if Money is nil: to the number of calls if Calls is set, or else to their amounts.
	Limit int64
	Calls bool
}

// Charge is what one effect adds to one total.
type Charge struct {
	Ceiling string `json:"ceiling"`
	Total   string `json:"total"`
	// Effect is the same for every call to the same effect, so that it counts once.
	Effect string `json:"effect"`
	Amount int64  `json:"amount"`
	Limit  int64  `json:"limit"`
}

// Write is a call that is about to be granted.
type Write struct {
	Tool      contract.Contract
	Actor     actor.Actor
	Arguments json.RawMessage
	Ticket    contract.Ticket
	At        time.Time
}

// Charges returns what a write counts towards.
func Charges(ceilings []Ceiling, w Write) (charges []Charge) {
	for _, c := range ceilings {
		if c.Covers(w.Tool.Name) {
			charges = append(charges, c.Charge(w))
		}
	}
	return charges
}

// Covers reports whether a tool's writes count towards the ceiling.
func (c Ceiling) Covers(tool string) bool { return slices.Contains(c.Tools, tool) }

// Charge is that of a write which the ceiling covers.
func (c Ceiling) Charge(w Write) Charge {
	charge, unit := Charge{Ceiling: c.Name, Amount: 1, Limit: c.Limit}, "calls"
	if !c.Calls {
		charge.Amount, unit = amountOf(contract.Argument(w.Arguments, w.Tool.Effect.AmountField)), "amount"
	}
	if c.Money != nil {
		currency := strings.ToLower(contract.Argument(w.Arguments, w.Tool.Effect.CurrencyField))
		charge.Limit, unit = c.Money[currency], "money "+currency
	}
	day := ""
	if c.Daily {
		day = w.At.UTC().Format(time.DateOnly)
	}
	charge.Total = digest.Of(w.Actor.Tenant, c.Name, c.Per, c.owner(w), unit, day)
	charge.Effect = digest.Of(w.Ticket.Key, fmt.Sprint(w.Ticket.Generation, charge.Amount))
	return charge
}

// owner is whose total a write goes into. Callers who lack the attribute share one.
func (c Ceiling) owner(w Write) string {
	switch c.Per {
	case PerResource:
		return w.Tool.Resource(w.Arguments)
	case PerUser:
		return w.Actor.ID
	case PerTenant:
		return ""
	default:
		return w.Actor.Attributes[strings.TrimPrefix(c.Per, PerAttribute)]
	}
}

func amountOf(argument string) int64 {
	var records []json.RawMessage
	if argument == "" || json.Unmarshal([]byte(argument), &records) == nil {
		return int64(len(records))
	}
	amount, err := strconv.ParseInt(argument, 10, 64)
	if err != nil || amount < 0 || amount > MaxLimit {
		return MaxLimit + 1
	}
	return amount
}

// String gives the limit in words, and nothing of anyone's total.
func (c Ceiling) String() string {
	limit, period := strconv.FormatInt(c.Limit, 10), "in all"
	if c.Calls {
		limit += " calls"
	}
	if c.Money != nil {
		var sums []string
		for _, currency := range slices.Sorted(maps.Keys(c.Money)) {
			sums = append(sums, fmt.Sprintf("%d minor units of %s", c.Money[currency], currency))
		}
		limit = strings.Join(sums, ", ")
	}
	if c.Daily {
		period = "a day"
	}
	return fmt.Sprintf("%q (%s %s for each %s)", c.Name, limit, period, strings.TrimPrefix(c.Per, PerAttribute))
}
