// Package backend is what every function works on. A stack's is made by awsbackend, and any other by its runtime.
package backend

import (
	"context"
	"log/slog"
	"time"

	"interlock/internal/base/metric"
	"interlock/internal/base/redact"
	"interlock/internal/state/attachments"
	"interlock/internal/state/card"
	"interlock/internal/state/decision"
	"interlock/internal/state/draft"
	"interlock/internal/state/journal"
	"interlock/internal/state/queue"
	"interlock/internal/state/store"
	"interlock/internal/state/workflow"
	"interlock/shared/contract"
)

// Backend is the tables, the queue and the workflow of one deployment, with its clock and its logs.
type Backend struct {
	Journal     *journal.Journal
	Decisions   *decision.Table
	Cards       *card.Table
	Drafts      *draft.Table
	Attachments attachments.Bucket
	Queue       queue.Queue
	Workflow    workflow.Workflow
	// Tools is every deployed tool, so that a write can be settled after its agent has lost the tool.
	Tools contract.Catalog
	// Secrets are kept out of prompts and records, beside whatever is shaped like a credential.
	Secrets redact.Secrets
	// Workers is how many runs can be worked on at once. Users and tenants each get a share of them.
	Workers int
	Clock   func() time.Time
	Log     *slog.Logger
	Metrics metric.Sink
}

// On returns a backend on the tables named runs, decisions, cards and drafts.
func On(table func(name string) store.Store, clock func() time.Time, log *slog.Logger) Backend {
	return Backend{
		Journal: journal.New(table("runs")), Decisions: decision.New(table("decisions")), Cards: card.New(table("cards")), Drafts: draft.New(table("drafts")),
		Clock: clock, Log: log,
	}
}

// Now is the time in UTC, as it is stored.
func (b Backend) Now() time.Time { return b.Clock().UTC() }

// Viewer shows runs to people.
func (b Backend) Viewer() journal.Viewer {
	return journal.Viewer{Journal: b.Journal, Tools: b.Tools, Secrets: b.Secrets}
}

// Wake sends a run a wake-up. That may fail, because the run's due time is already stored.
func (b Backend) Wake(ctx context.Context, runID string) {
	if err := b.Queue.Wake(ctx, runID); err != nil {
		b.Log.Warn("wake-up not sent; the sweep will send another", "run_id", runID, "error", err)
	}
}
