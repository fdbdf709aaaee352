package journal

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/contract"
)

// Tombstone is what outlives a run's journal: the record of its calls, and where else it left anything.
type Tombstone struct {
	Audit []views.AuditLine `json:"audit,omitempty"`
	// Writes has what the tools' ledgers hold.
	Writes    []views.LedgerWrite `json:"writes,omitempty"`
	Approvals []string            `json:"approvals,omitempty"`
	// Until is when every contract's retention is over, and with it every dedupe window.
	Until time.Time `json:"until,omitzero"`
}

func tombstoneKey(id string) store.Key { return store.Key{Partition: runPrefix + id, Sort: "remains"} }

// leaveTombstone keeps a small one in the head, where the tail was.
func leaveTombstone(tx *transaction, head *Head, tombstone Tombstone) {
	encoded, err := json.Marshal(tombstone)
	if err == nil && len(encoded) <= tx.maxTail {
		head.Remains = encoded
		return
	}
	put(tx, tombstoneKey(head.ID), store.Any, tombstone)
}

// Tombstone returns what is left of a run, or would be. With an error it also returns as much as could be read.
func (j Retention) Tombstone(ctx context.Context, head Head, tools contract.Catalog) (Tombstone, error) {
	if head.Remains != nil {
		var tombstone Tombstone
		if json.Unmarshal(head.Remains, &tombstone) != nil {
			return tombstone, record.Corrupt(headKey(head.ID))
		}
		return tombstone, nil
	}
	if head.Removed != "" {
		tombstone, _, err := record.Get[Tombstone](ctx, j.table, tombstoneKey(head.ID))
		return tombstone, err
	}
	state, err := Runs(j).Load(ctx, head)
	return TombstoneOf(state, tools).with(head), err
}

// with adds what a head knows of and a damaged journal does not.
func (t Tombstone) with(head Head) Tombstone {
	for _, id := range head.Asked {
		if !slices.Contains(t.Approvals, id) {
			t.Approvals = append(t.Approvals, id)
		}
	}
	for _, ref := range head.Granted {
		if !slices.ContainsFunc(t.Writes, func(w views.LedgerWrite) bool { return w.Call == ref.Call && w.Ticket.DownstreamKey() == ref.Key }) {
			t.Writes = append(t.Writes, views.LedgerWrite{Tool: ref.Tool, Call: ref.Call, Ticket: contract.TicketOf(ref.Key), Actor: head.Caller})
		}
	}
	return t
}

// TombstoneOf returns what would be left of a run that still has its journal.
func TombstoneOf(s *run.State, tools contract.Catalog) Tombstone {
	r := Tombstone{Audit: views.Audit(s, tools)}
	for call := range s.AllCalls() {
		if until := call.ChangedAt.Add(time.Duration(tools[call.Name].Data.RetentionMS) * time.Millisecond); until.After(r.Until) {
			r.Until = until
		}
		for _, ruling := range call.Rulings {
			if ruling.Approval != nil {
				r.Approvals = append(r.Approvals, ruling.Approval.ID)
			} else if ruling.Ticket != nil {
				r.Writes = append(r.Writes, views.LedgerWrite{
					Tool: call.Name, Call: s.NameOf(call), Ticket: *ruling.Ticket, Actor: s.Request.Actor, Arguments: ruling.Arguments, Outcome: call.Final(),
				})
			}
		}
		if call.Referral != nil {
			r.Approvals = append(append(r.Approvals, call.Superseded...), call.Referral.ID)
		}
	}
	return r
}
