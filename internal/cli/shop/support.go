package shop

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/local/script"
	"interlock/shared/contract"
	"interlock/shared/money"
)

var (
	paymentID = regexp.MustCompile(`\bpi_\w+`)
	amount    = regexp.MustCompile(`\b\d{1,9}(\.\d{1,2})?\b`)
	onceMore  = regexp.MustCompile(`(?i)\b(second|another)\b`)
	word      = regexp.MustCompile(`\pL{3,}`)
)

type payment struct {
	ID          string `json:"payment_id"`
	AmountMinor int64  `json:"amount_minor"`
	Currency    string `json:"currency"`
	Description string `json:"description,omitempty"`
	Reason      string `json:"reason,omitempty"`
}

func (p payment) money() string { return money.Format(p.AmountMinor, p.Currency) }

// support looks up the customer's payments, refunds the one that was named, repeats that if a second was meant, and reports the result.
func support(text string, step int, outcomes []contract.Outcome) model.Reply {
	switch {
	case step == 0:
		return script.Call("list_payments", struct{}{})
	case outcomes[0].Status == run.Shadowed:
		return script.Say("I would have asked for that refund.")
	case outcomes[0].Error != nil:
		return script.Say("I could not do that: %s.", strings.TrimSuffix(outcomes[0].Error.SafeMessage, "."))
	case step == 1:
		return choose(text, outcomes[0].Output)
	case step == 2 && outcomes[0].Status == contract.AlreadyApplied && outcomes[0].EffectID != "" && onceMore.MatchString(text):
		return script.Call(builtin.Repeat, builtin.Repetition{EffectID: outcomes[0].EffectID, Why: "The customer asked for a second refund of the same amount."})
	default:
		return report(outcomes[0])
	}
}

// choose refunds the payment that the text names by ID or description: the amount in the text, or else all of it.
func choose(text string, listed json.RawMessage) model.Reply {
	var own struct {
		Payments []payment `json:"payments"`
	}
	if json.Unmarshal(listed, &own) != nil {
		return script.Say("I could not read your payments.")
	}
	words, id := word.FindAllString(strings.ToLower(text), -1), paymentID.FindString(text)
	chosen := payment{ID: id, AmountMinor: 100, Currency: "gbp"}
	var lines []string
	for _, p := range own.Payments {
		lines = append(lines, fmt.Sprintf("%s: %s, %s", p.ID, p.Description, p.money()))
		described := slices.ContainsFunc(word.FindAllString(strings.ToLower(p.Description), -1), func(w string) bool { return slices.Contains(words, w) })
		if p.ID == id || (chosen.ID == "" && described) {
			chosen = p
		}
	}
	if chosen.ID == "" || !slices.Contains(words, "refund") {
		return script.Say("Ask me to refund one of these, and say how much if it is not all:\n%s", cmp.Or(strings.Join(lines, "\n"), "(you have no payments)"))
	}
	if asked, err := strconv.ParseFloat(amount.FindString(strings.ReplaceAll(text, ",", "")), 64); err == nil {
		chosen.AmountMinor = int64(math.Round(asked * math.Pow10(money.Decimals(chosen.Currency))))
	}
	chosen.Description, chosen.Reason = "", "The customer asked for a refund."
	return script.Call("refund_payment", chosen)
}

func report(outcome contract.Outcome) model.Reply {
	var refund payment
	switch {
	case json.Unmarshal(outcome.Output, &refund) != nil:
		return script.Say("I could not read the refund's result.")
	case outcome.Status == contract.AlreadyApplied:
		return script.Say("%s of %s was refunded earlier, so I have not refunded it again.", refund.money(), refund.ID)
	default:
		return script.Say("I have refunded %s of %s.", refund.money(), refund.ID)
	}
}
