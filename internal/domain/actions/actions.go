// Package actions says what became of each write that a run asked for, in the harness's words and never a model's.
package actions

import "encoding/json"

// Status is what became of a write.
type Status string

// The statuses.
const (
	Succeeded      Status = "succeeded"
	AlreadyApplied Status = "already_applied"
	Waiting        Status = "waiting"
	Denied         Status = "denied"
	Rejected       Status = "rejected"
	Expired        Status = "expired"
	Withdrawn      Status = "withdrawn"
	Failed         Status = "failed"
	Uncertain      Status = "uncertain"
	Shadowed       Status = "shadowed"
)

// Allowed is what a shadowed write would have been if it had needed nobody. Nothing says that its downstream would have taken it.
const Allowed Status = "allowed"

// Entry is one write that was asked for.
type Entry struct {
	// Call is its name in the audit.
	Call      string          `json:"call"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Summary   string          `json:"summary"`
	Status    Status          `json:"status"`
	// WouldBe is set on a shadowed write. It is Allowed, or the status that it would have had.
	WouldBe Status `json:"would_be,omitempty"`
	// Pending is set on a success that is not final yet.
	Pending bool `json:"pending,omitempty"`
	// Code is that of the error which ended it.
	Code string `json:"code,omitempty"`
	// EffectID names its own effect, or the one that had already done its work.
	EffectID string `json:"effect_id,omitempty"`
	// ApprovalID is the latest question to a person about it.
	ApprovalID string `json:"approval_id,omitempty"`
}

// Counts is how many entries have each status.
type Counts struct {
	Succeeded      int `json:"succeeded,omitempty"`
	AlreadyApplied int `json:"already_applied,omitempty"`
	Waiting        int `json:"waiting,omitempty"`
	Denied         int `json:"denied,omitempty"`
	Rejected       int `json:"rejected,omitempty"`
	Expired        int `json:"expired,omitempty"`
	Withdrawn      int `json:"withdrawn,omitempty"`
	Failed         int `json:"failed,omitempty"`
	Uncertain      int `json:"uncertain,omitempty"`
	Shadowed       int `json:"shadowed,omitempty"`
}

// Count counts entries by status.
func Count(entries []Entry) Counts {
	n := map[Status]int{}
	for _, e := range entries {
		n[e.Status]++
	}
	return Counts{
		Succeeded: n[Succeeded], AlreadyApplied: n[AlreadyApplied], Waiting: n[Waiting], Denied: n[Denied], Rejected: n[Rejected],
		Expired: n[Expired], Withdrawn: n[Withdrawn], Failed: n[Failed], Uncertain: n[Uncertain], Shadowed: n[Shadowed],
	}
}
