package journal

import (
	"context"

	"interlock/shared/record"
	"interlock/shared/run"
	"interlock/shared/store"
)

// Claim is the latest asking about a subject.
type Claim struct {
	RunID string `json:"run_id"`
	// Declined is how it ended. It is nil while the run is still asking.
	Declined *run.Decision `json:"declined,omitempty"`
}

func claimKey(subject string) store.Key {
	return store.Key{Partition: "subject#" + subject, Sort: "claim"}
}

// Claim makes a run the only one to ask about an approval's subject. If another
// run is asking, or an earlier answer stands, it returns that claim instead.
func (j *Journal) Claim(ctx context.Context, approval run.Approval, stands func(runID string, declined run.Decision) bool) (rival *Claim, err error) {
	key := claimKey(approval.Subject)
	err = contend(func() error {
		claim, rev, err := record.Get[Claim](ctx, j.table, key)
		if err != nil && !record.Unreadable(err) {
			return err
		}
		taken := claim.Declined != nil && stands(claim.RunID, *claim.Declined)
		if claim.Declined == nil && claim.RunID != "" && claim.RunID != approval.RunID {
			// A run can end between its claim and the commit that would have opened its approval.
			head, err := j.Head(ctx, claim.RunID)
			if err != nil && !record.Unreadable(err) {
				return err
			}
			taken = err == nil && head.Status != run.Done
		}
		if taken {
			rival = &claim
			return nil
		}
		return record.Save(ctx, j.table, key, rev, Claim{RunID: approval.RunID})
	})
	return rival, err
}

// closeClaim remembers a refusal, so that asking again need not trouble anyone.
func closeClaim(ctx context.Context, tx *transaction, runID string, closed openApproval, events []run.Event) {
	tx.delete(claimKey(closed.Subject))
	for _, event := range events {
		if d := event.Decided; d != nil && d.ApprovalID == closed.ID && d.Choice != run.Approve {
			put(ctx, tx, claimKey(closed.Subject), store.Any, Claim{RunID: runID, Declined: d})
		}
	}
}
