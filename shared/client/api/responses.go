package api

import (
	"encoding/json"
	"iter"
	"time"

	"interlock/internal/domain/attachment"
	"interlock/internal/domain/books"
	"interlock/internal/domain/notes"
	"interlock/internal/domain/pause"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/contract"
)

// RunPage is part of the list of a caller's runs.
type RunPage struct {
	Runs []run.Summary `json:"runs"`
	More
}

// FeedPage is some of a run's events.
type FeedPage struct {
	Events []views.FeedEvent `json:"events"`
	// Next is left out once no more events can come, and every one has been given.
	Next string `json:"next_cursor,omitempty"`
}

// Stream is a run's events as they happen, until it ends or waits, or the server's time is up. It must be read, once.
type Stream iter.Seq2[views.StreamEvent, error]

// Conversation is some of a transcript, oldest first.
type Conversation struct {
	views.Transcript
	More
}

// HandOffPage is part of the list of open hand-offs.
type HandOffPage struct {
	HandOffs []views.HandOff `json:"handoffs"`
	More
}

// ApprovalPage is part of the list of what waits for a caller.
type ApprovalPage struct {
	Approvals []views.Case `json:"approvals"`
	More
}

// ActivityPage is part of the list of every caller's runs.
type ActivityPage struct {
	Runs []views.Activity `json:"runs"`
	More
}

// AuditPage is the calls of some runs.
type AuditPage struct {
	Calls []views.AuditLine `json:"calls"`
	// Unreadable are runs whose records are damaged, and whose calls may be missing.
	Unreadable []string `json:"unreadable_runs,omitempty"`
	More
}

// Pauses is the answer of every pause route: what is paused now.
type Pauses struct {
	Pauses []pause.Pause `json:"pauses"`
}

// PausedTargets is what is paused, without who did so or why.
type PausedTargets struct {
	Paused []pause.Target `json:"paused"`
}

// Catalog is what runs can be looked for by. A tool can have codes besides these.
type Catalog struct {
	Agents []string `json:"agents"`
	Tools  []string `json:"tools"`
	Codes  []string `json:"codes"`
}

// RulingPage is some runs, oldest first, and their calls.
type RulingPage struct {
	Runs  []RuledRun    `json:"runs"`
	Calls []views.Ruled `json:"calls"`
	More
}

// RuledRun is one of them. Lost is set if its journal has been removed or is damaged, so that its calls are missing.
type RuledRun struct {
	ID   string    `json:"id"`
	At   time.Time `json:"at"`
	Lost bool      `json:"lost,omitempty"`
}

// Spending is of the effects since midnight UTC.
type Spending struct {
	// Moved is in minor units, by currency.
	Moved map[string]int64 `json:"moved_minor"`
	// Ceilings are those that the effects count towards. Each total is exact.
	Ceilings []views.Gauge `json:"ceilings"`
	// Partial is set if there were more than 200 effects, of which only the latest were read.
	Partial bool `json:"partial,omitempty"`
}

// EntryPage is part of the books.
type EntryPage struct {
	Entries []views.Entry `json:"entries"`
	More
}

// Verifications is the latest.
type Verifications struct {
	Verifications []books.Verification `json:"verifications"`
}

// VerificationPage is a verification, and some of its differences.
type VerificationPage struct {
	books.Verification
	Found []books.Difference `json:"found"`
	More
}

// EffectPage is part of the list of effects.
type EffectPage struct {
	Effects []views.Effect `json:"effects"`
	More
}

// EffectDetail is one effect as it now stands.
type EffectDetail struct {
	views.Effect
	Actor     string          `json:"actor"`
	Arguments json.RawMessage `json:"arguments"`
	Output    json.RawMessage `json:"output,omitempty"`
	Error     *contract.Error `json:"error,omitempty"`
	Attempt   string          `json:"attempt_id,omitempty"`
	// Pending is set on a success that is not final yet.
	Pending bool `json:"pending,omitempty"`
	// ApprovalID is set while a person is asked whether it happened, and NextCheck is when the tool is next asked.
	ApprovalID string    `json:"approval_id,omitempty"`
	NextCheck  time.Time `json:"next_check,omitzero"`
	// Decision is a person's answer to that.
	Decision *run.Decision `json:"decided,omitempty"`
	// LookUp and Undo are from its contract.
	LookUp        string        `json:"look_up,omitempty"`
	Undo          contract.Undo `json:"undo,omitzero"`
	Compensations []run.View    `json:"compensations"`
}

// SubjectPage is some of a subject's runs, and what holds their data beyond these.
type SubjectPage[T any] struct {
	Runs        []T      `json:"runs"`
	Unreachable []string `json:"unreachable"`
	More
}

// ExportedRun is what is held of one run. A conversation holds only copies of what its runs' events do.
type ExportedRun struct {
	Run    run.View    `json:"run"`
	Events []run.Event `json:"events"`
	// Writes is what the tools' ledgers hold.
	Writes    []views.LedgerWrite `json:"writes"`
	Decisions []run.Decision      `json:"decisions"`
	Audit     []views.AuditLine   `json:"audit"`
	// Notes are those that it saved about its caller, and that are still remembered.
	Notes       notes.Notes    `json:"notes,omitempty"`
	Attachments []ExportedFile `json:"attachments,omitempty"`
	Damaged     bool           `json:"damaged,omitempty"`
}

// ExportedFile is an attachment. Its data is left out if the page has no room for it, and must then be asked for by itself.
type ExportedFile struct {
	attachment.File
	Data attachment.Content `json:"data,omitempty"`
}

// ErasingRun is a run that is yet to be erased.
type ErasingRun struct {
	ID         string `json:"id"`
	WaitingFor string `json:"waiting_for"`
	// Downstream is what it left in other systems.
	Downstream []Trace `json:"downstream,omitempty"`
}

// Trace is an effect that no erasure here can take back.
type Trace struct {
	System string   `json:"system"`
	Tool   string   `json:"tool"`
	Key    string   `json:"idempotency_key"`
	IDs    []string `json:"ids"`
	// LedgerKept is set if its tool is no longer deployed, and so cannot be asked to forget.
	LedgerKept bool `json:"ledger_kept,omitempty"`
}
