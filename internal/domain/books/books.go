// Package books is the comparison of the tools' ledgers with their downstream systems. It is pure.
package books

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/base/pattern"
	"interlock/shared/contract"
)

const (
	// DailySpan is how far back the daily verification looks. It overlaps those before it, so a day that is missed loses nothing.
	DailySpan = 3 * 24 * time.Hour
	// maxFailures is how many look-ups of one tool's may fail before it is asked no more.
	maxFailures = 10
)

var idShape = pattern.Lazy(`^ver_\d{8}T\d{6}_[0-9a-z]{5,8}$`)

// NewID returns the ID of a verification that was ordered at a time. IDs sort by that.
func NewID(at time.Time, salt string) string {
	return "ver_" + at.UTC().Format("20060102T150405") + "_" + digest.Of(salt)[:8]
}

// DailyID is that of a day's own verification.
func DailyID(at time.Time) string { return "ver_" + at.UTC().Format("20060102") + "T000000_daily" }

// IsID reports whether s has the shape of a verification's ID.
func IsID(s string) bool { return strings.HasPrefix(s, "ver_") && idShape().MatchString(s) }

// Verification compares the effects of a period.
type Verification struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	// Until is zero for a period that runs to when it was ordered.
	Until     time.Time `json:"until,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	// EndedAt is zero while it is under way.
	EndedAt     time.Time        `json:"ended_at,omitzero"`
	Differences int              `json:"differences"`
	Tools       map[string]Tally `json:"tools"`
}

// Tally is what was done for one tool.
type Tally struct {
	// Ours are the ledger's effects that were looked up downstream, and Theirs the downstream's that were looked up in the ledger.
	Ours   int `json:"ours"`
	Theirs int `json:"theirs"`
	// Listed is set once all of the downstream's have been.
	Listed bool `json:"listed,omitempty"`
	// Unverifiable are those of which the tool can say nothing.
	Unverifiable int `json:"unverifiable,omitempty"`
	// Failed counts the look-ups and listings that got no answer, and Error says why the latest did not.
	Failed int    `json:"failed,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Difference is one that a tool found.
type Difference struct {
	contract.Difference
	Tool string `json:"tool"`
	// EffectID is empty for an extra one.
	EffectID string `json:"effect_id,omitempty"`
}

// End is that of its period.
func (v Verification) End() time.Time { return cmp.Or(v.Until, v.CreatedAt) }

// Ended reports whether it has looked at all that it will.
func (v Verification) Ended() bool { return !v.EndedAt.IsZero() }

// Failed counts the look-ups and listings that got no answer.
func (v Verification) Failed() (n int) {
	for _, tally := range v.Tools {
		n += tally.Failed
	}
	return n
}

// Balances reports whether every question was answered, and no difference found.
func (v Verification) Balances() bool { return v.Ended() && v.Differences+v.Failed() == 0 }

// GivenUp reports whether a tool has failed too often to be asked again.
func (v Verification) GivenUp(tool string) bool { return v.Tools[tool].Failed >= maxFailures }

// Standing returns the newest of some verifications, which come newest first, that did not balance and that no later one has put right. It is nil if there is none.
func Standing(verifications []Verification) *Verification {
	for i, v := range verifications {
		putRight := func(later Verification) bool {
			return later.Balances() && !later.Since.After(v.Since) && !later.End().Before(v.End())
		}
		if v.Ended() && !v.Balances() && !slices.ContainsFunc(verifications[:i], putRight) {
			return &v
		}
	}
	return nil
}

// NextLister returns the first tool after a name that can list its effects, or "".
func NextLister(tools contract.Catalog, after string) string {
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if name > after && tools[name].Verifies() == contract.BothWays {
			return name
		}
	}
	return ""
}
