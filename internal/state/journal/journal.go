// Package journal owns the runs table: each run's events and head, the order of
// conversations, the lines for a worker, frozen specs, open approvals, the indexes of runs and effects, and the counts behind ceilings and quotas.
package journal

import (
	"interlock/internal/domain/run"
	"interlock/internal/state/store"
)

const (
	runPrefix   = "run#"
	eventPrefix = "events#"
)

// Journal is the runs table, by job. The parts share it so that one transaction can change several of them.
type Journal struct {
	Runs
	Conversations Conversations
	Direct        Direct
	HandOffs      HandOffs
	Notes         Notes
	Approvals     Approvals
	Limits        Limits
	Specs         Specs
	Index         Index
	Retention     Retention
	Books         Books
}

type part struct {
	table   store.Store
	maxTail int
	specs   *specCache
}

type (
	// Runs is each run's events and head. Its Commit is the fenced write that the other parts join.
	Runs part
	// Conversations is the order of a conversation's runs, and what each leaves to the next.
	Conversations part
	// Direct is what a caller's direct calls leave to each other. They take no turns, so that one which is held holds up no other.
	Direct part
	// HandOffs is the conversations that people have.
	HandOffs part
	// Notes is what agents remember of their callers.
	Notes part
	// Approvals is what has been put to people.
	Approvals part
	// Limits is the counts behind ceilings and quotas, and the lines for a worker.
	Limits part
	// Specs is what runs have frozen.
	Specs part
	// Index lists runs and effects.
	Index part
	// Retention expires and erases runs.
	Retention part
	// Books is the verifications of the ledgers, and what they found.
	Books part
)

// New returns the journal kept in table.
func New(table store.Store) *Journal { return NewWithTail(table, maxTail) }

// NewWithTail is New with another limit on the bytes of events in a head. Journals with different limits can share a table.
func NewWithTail(table store.Store, maxTail int) *Journal {
	p := part{table: table, maxTail: maxTail, specs: &specCache{byHash: map[string]run.Spec{}}}
	return &Journal{Runs(p), Conversations(p), Direct(p), HandOffs(p), Notes(p), Approvals(p), Limits(p), Specs(p), Index(p), Retention(p), Books(p)}
}
