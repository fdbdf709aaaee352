// Package workload sums up what approvers were asked, and how they answered. It is pure.
package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
)

// Cause is what sent some calls to approvers.
type Cause struct {
	Agent string `json:"agent"`
	Tool  string `json:"tool"`
	// Rule is empty for the calls that no rule covers.
	Rule string `json:"rule"`
}

// Row is the approvals of one cause.
type Row struct {
	Cause
	Asked     int `json:"asked"`
	Approved  int `json:"approved"`
	Rejected  int `json:"rejected"`
	Edited    int `json:"edited"`
	Expired   int `json:"expired"`
	Withdrawn int `json:"withdrawn"`
	Open      int `json:"open"`
	// Shadowed are those that shadow mode did not ask. They are in no other count.
	Shadowed int `json:"shadowed"`
	// The waits are those of the approvals that a person decided.
	MedianWaitMS  int64 `json:"median_wait_ms"`
	P90WaitMS     int64 `json:"p90_wait_ms"`
	LongestWaitMS int64 `json:"longest_wait_ms"`

	waits []time.Duration
}

// Report has a row for each cause.
type Report map[Cause]*Row

// Add counts a call's approvals. Confirmations are no approver's work.
func (r Report) Add(call views.Ruled) {
	for _, asking := range call.Askings {
		if asking.Kind != run.AboutAction {
			continue
		}
		cause := Cause{Agent: call.Agent, Tool: call.Tool, Rule: strings.Join(asking.Rules, ", ")}
		if r[cause] == nil {
			r[cause] = &Row{Cause: cause}
		}
		r[cause].add(asking)
	}
}

func (r *Row) add(asking views.Asking) {
	if asking.Shadowed {
		r.Shadowed++
		return
	}
	r.Asked++
	switch asking.Choice {
	case run.Approve:
		r.Approved++
	case run.Reject:
		r.Rejected++
	case run.Edit:
		r.Edited++
	case run.Expire:
		r.Expired++
	case run.Withdraw:
		r.Withdrawn++
	default:
		r.Open++
	}
	if asking.By != "" {
		r.waits = append(r.waits, max(0, asking.DecidedAt.Sub(asking.At)))
	}
}

// Rows returns the busiest first.
func (r Report) Rows() []Row {
	rows := []Row{}
	for _, row := range r {
		slices.Sort(row.waits)
		row.MedianWaitMS, row.P90WaitMS, row.LongestWaitMS = row.percentile(50), row.percentile(90), row.percentile(100)
		rows = append(rows, *row)
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(b.Asked+b.Shadowed-a.Asked-a.Shadowed, cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Rule, b.Rule))
	})
	return rows
}

// percentile is by nearest rank.
func (r *Row) percentile(p int) int64 {
	if len(r.waits) == 0 {
		return 0
	}
	return r.waits[(len(r.waits)*p+99)/100-1].Milliseconds()
}
