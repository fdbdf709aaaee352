package journal

import (
	"context"
	"encoding/json"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/view/audit"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// Remains is what outlives a run's journal: the record of its calls, and where else it left anything.
type Remains struct {
	Audit []audit.Line `json:"audit,omitempty"`
	// Writes has what the tools' ledgers hold.
	Writes    []Write  `json:"writes,omitempty"`
	Approvals []string `json:"approvals,omitempty"`
	// Until is when every contract's retention is over, and with it every dedupe window.
	Until time.Time `json:"until,omitzero"`
}

// Write is one ledger entry that a call was granted.
type Write struct {
	Tool      string            `json:"tool"`
	Call      string            `json:"call"`
	Ticket    contract.Ticket   `json:"ticket"`
	Actor     actor.Actor       `json:"actor"`
	Arguments json.RawMessage   `json:"arguments"`
	Outcome   *contract.Outcome `json:"outcome,omitempty"`
}

func remainsKey(id string) store.Key { return store.Key{Partition: runPrefix + id, Sort: "remains"} }

// Remains returns what is left of a run, or would be. With an error it also returns as much as could be read.
func (j *Journal) Remains(ctx context.Context, head Head, tools contract.Catalog) (Remains, error) {
	if head.Removed != "" {
		remains, _, err := record.Get[Remains](ctx, j.table, remainsKey(head.ID))
		return remains, err
	}
	state, err := j.Load(ctx, head)
	return RemainsOf(state, tools), err
}

// RemainsOf returns what would be left of a run that still has its journal.
func RemainsOf(s *run.State, tools contract.Catalog) Remains {
	r := Remains{Audit: audit.Lines(s, tools)}
	for call := range s.AllCalls() {
		if until := call.ChangedAt.Add(time.Duration(tools[call.Name].Data.RetentionMS) * time.Millisecond); until.After(r.Until) {
			r.Until = until
		}
		for _, ruling := range call.Rulings {
			if ruling.Approval != nil {
				r.Approvals = append(r.Approvals, ruling.Approval.ID)
			} else if ruling.Ticket != nil {
				r.Writes = append(r.Writes, Write{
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
