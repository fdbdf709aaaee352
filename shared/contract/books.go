package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/redact"
	"interlock/shared/money"
)

// Verification is how far a tool can compare its ledger with its downstream. The zero value is not at all.
type Verification string

const (
	// OneWay answers Verify.
	OneWay Verification = "one_way"
	// BothWays also answers List.
	BothWays Verification = "both_ways"
)

// MaxListed is the most effects on one page of a List.
const MaxListed = 100

// Period selects a page of the effects that a downstream has made. Since is included and Until is not, and a zero Until is no end.
type Period struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
	// Cursor is the Next of the page before.
	Cursor string `json:"cursor,omitempty"`
}

// Comparison answers a Verify or a List.
type Comparison struct {
	// Compared counts the effects that were looked at. It is zero for one that nothing can be said of, such as one that has been undone.
	Compared    int          `json:"compared"`
	Differences []Difference `json:"differences,omitempty"`
	// Next is empty on the last page of a List.
	Next string `json:"next,omitempty"`
}

// DifferenceKind is how a ledger and its downstream differ.
type DifferenceKind string

const (
	// Missing is in the ledger, and not downstream.
	Missing DifferenceKind = "missing"
	// Extra is downstream under the tool's mark, and not in the ledger.
	Extra DifferenceKind = "extra"
	// Altered is in both, with different amounts.
	Altered DifferenceKind = "altered"
	// Unrecorded is in a run's journal, and not in the ledger.
	Unrecorded DifferenceKind = "unrecorded"
)

// Difference is one effect on which they differ.
type Difference struct {
	Kind DifferenceKind `json:"kind"`
	// Key is the effect's downstream key, which is its mark.
	Key          string `json:"idempotency_key"`
	DownstreamID string `json:"downstream_id,omitempty"`
	// Ours is the ledger's amount, and Theirs the downstream's, if it has any.
	Ours   *Amount `json:"ours,omitempty"`
	Theirs *Amount `json:"theirs,omitempty"`
	Note   string  `json:"note"`
}

// Amount is money in minor units or, with no currency, a plain number.
type Amount struct {
	Minor    int64  `json:"amount_minor"`
	Currency string `json:"currency,omitempty"`
}

// without also shortens what a downstream wrote, since anyone may have.
func (c Comparison) without(secrets redact.Secrets) Comparison {
	clean := func(text string) string { return fmt.Sprintf("%.200s", secrets.Text(text)) }
	c.Differences = slices.Clone(c.Differences)
	for i, d := range c.Differences {
		c.Differences[i].Key, c.Differences[i].DownstreamID, c.Differences[i].Note = clean(d.Key), clean(d.DownstreamID), clean(d.Note)
	}
	return c
}

// String writes it for a person.
func (a Amount) String() string {
	if a.Currency == "" {
		return strconv.FormatInt(a.Minor, 10)
	}
	return money.Format(a.Minor, a.Currency)
}

// Amount returns that of a write's arguments, or of an output that has the same fields. It is nil if there is none.
func (c Contract) Amount(fields map[string]json.RawMessage) *Amount {
	effect := cmp.Or(c.Effect, &Effect{})
	minor, err := strconv.ParseInt(string(fields[effect.AmountField]), 10, 64)
	if err != nil {
		return nil
	}
	return &Amount{Minor: minor, Currency: strings.ToLower(Text(fields[effect.CurrencyField]))}
}

// Money is Amount for a write that moves money. The currency is empty for any other.
func (c Contract) Money(fields map[string]json.RawMessage) (minor int64, currency string) {
	amount := cmp.Or(c.Amount(fields), &Amount{})
	return amount.Minor, amount.Currency
}
