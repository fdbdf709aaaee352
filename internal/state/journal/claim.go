package journal

import (
	"context"
	"slices"

	"interlock/internal/base/digest"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
)

func claimKey(subject string) store.Key {
	return store.Key{Partition: "subject#" + subject, Sort: "claim"}
}

// ClaimOn returns the latest asking about a subject. It names no run if there has been none, or if that was answered with a yes.
func (j Approvals) ClaimOn(ctx context.Context, subject string) (run.Claim, error) {
	claim, rev, err := record.Get[run.Claim](ctx, j.table, claimKey(subject))
	claim.Rev = rev
	if err == nil && claim.RunID != "" && claim.Declined == nil {
		claim, err = j.progress(ctx, subject, claim)
	}
	if record.Damaged(err) {
		return run.Claim{Rev: rev}, nil
	}
	return claim, err
}

// progress adds how far its run has got to a claim that has no answer.
func (j Approvals) progress(ctx context.Context, subject string, claim run.Claim) (run.Claim, error) {
	head, err := Runs(j).Head(ctx, claim.RunID)
	if err != nil {
		return claim, err
	}
	if i := slices.IndexFunc(head.Approvals, func(open openApproval) bool { return open.Subject == subject }); i >= 0 {
		claim.Open, claim.ApprovalID = true, head.Approvals[i].ID
		return claim, nil
	}
	again, err := j.table.Get(ctx, claimKey(subject))
	switch {
	case err == nil && again.Rev != claim.Rev: // The question was answered between the two reads.
		return j.ClaimOn(ctx, subject)
	case head.Status == run.Done: // A run can end between its claim and the commit that would have opened its approval.
		return run.Claim{Overruled: claim.Overruled, Rev: claim.Rev}, err
	default:
		return claim, err
	}
}

// Claim makes a run the only one to ask about an approval's subject. It returns store.ErrConflict if the earlier claim is no longer the latest.
func (j Approvals) Claim(ctx context.Context, approval run.Approval, earlier run.Claim, overruled *run.Decision) error {
	own := run.Claim{RunID: approval.RunID, ApprovalID: approval.ID, At: approval.CreatedAt, Overruled: overruled}
	return record.Save(ctx, j.table, claimKey(approval.Subject), earlier.Rev, own)
}

// release adds to a commit what the ending of an approval does to its subject's claim.
func (j Approvals) release(ctx context.Context, tx *transaction, subject string, ending *run.Decision, state *run.State) error {
	claim, rev, err := record.Get[run.Claim](ctx, j.table, claimKey(subject))
	if err != nil && !record.Unreadable(err) {
		return err
	}
	next := run.Claim{RunID: state.Request.RunID(), ApprovalID: ending.ApprovalID, Overruled: claim.Overruled}
	taken := record.TooNew(err) || (claim.RunID != "" && claim.RunID != next.RunID)
	if approvesAnEdit(ending, state) {
		next.Overruled = nil
	} else if taken && !ending.Refuses() { // A run that was slow to ask must not undo another's no.
		return nil
	}
	open := state.Approvals()
	again := slices.IndexFunc(open, func(a run.Approval) bool { return a.Subject == subject })
	switch {
	case again >= 0:
		next.ApprovalID = open[again].ID
	case ending.Choice != run.Approve:
		next.Declined = ending
	case next.Overruled == nil:
		write := record.Delete(claimKey(subject))
		write.IfRev = rev
		tx.add(write)
		return nil
	}
	put(tx, claimKey(subject), rev, next)
	return nil
}

func approvesAnEdit(ending *run.Decision, state *run.State) bool {
	return ending.Choice == run.Approve && !ending.ByRequester && slices.ContainsFunc(state.Calls(), func(c *run.Call) bool {
		return len(c.Edits) > 0 && c.Decision != nil && c.Decision.ApprovalID == ending.ApprovalID
	})
}

func askedReadsKey(caller actor.Actor) store.Key {
	return store.Key{Partition: "asked#" + digest.Of(caller.Tenant, caller.ID), Sort: "reads"}
}

// AskedAboutReads reports whether any read of a caller's has been put to a person. If none has, no read has a claim to look up.
func (j Approvals) AskedAboutReads(ctx context.Context, caller actor.Actor) (bool, error) {
	item, err := j.table.Get(ctx, askedReadsKey(caller))
	return item.Rev != store.Absent, err
}
