package journal

import (
	"context"
	"slices"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
)

// Claim is the latest asking about a subject.
type Claim struct {
	RunID      string `json:"run_id"`
	ApprovalID string `json:"approval_id,omitempty"`
	// Declined is how it ended, if not with a yes. It is nil while the run is still asking.
	Declined *run.Decision `json:"declined,omitempty"`
	// At is when it was claimed. Open is set, when it is read, if the run has gone on to put the question.
	At   time.Time `json:"at,omitzero"`
	Open bool      `json:"-"`
}

func claimKey(subject string) store.Key {
	return store.Key{Partition: "subject#" + subject, Sort: "claim"}
}

// ClaimOn returns the latest asking about a subject. It is zero if there has been none, or if that was answered with a yes.
func (j *Journal) ClaimOn(ctx context.Context, subject string) (Claim, error) {
	claim, _, err := j.claimOn(ctx, subject)
	return claim, err
}

func (j *Journal) claimOn(ctx context.Context, subject string) (Claim, string, error) {
	claim, rev, err := record.Get[Claim](ctx, j.table, claimKey(subject))
	if err == nil && claim.RunID != "" && claim.Declined == nil {
		claim, rev, err = j.progress(ctx, subject, claim, rev)
	}
	if record.Damaged(err) {
		return Claim{}, rev, nil
	}
	return claim, rev, err
}

// progress adds how far its run has got to a claim that has no answer.
func (j *Journal) progress(ctx context.Context, subject string, claim Claim, rev string) (Claim, string, error) {
	head, err := j.Head(ctx, claim.RunID)
	if err != nil {
		return claim, rev, err
	}
	if i := slices.IndexFunc(head.Approvals, func(open openApproval) bool { return open.Subject == subject }); i >= 0 {
		claim.Open, claim.ApprovalID = true, head.Approvals[i].ID
		return claim, rev, nil
	}
	again, err := j.table.Get(ctx, claimKey(subject))
	switch {
	case err == nil && again.Rev != rev: // The question was answered between the two reads.
		return j.claimOn(ctx, subject)
	case head.Status == run.Done: // A run can end between its claim and the commit that would have opened its approval.
		return Claim{}, rev, err
	default:
		return claim, rev, err
	}
}

// Claim makes a run the only one to ask about an approval's subject, unless the latest asking bars it.
func (j *Journal) Claim(ctx context.Context, approval run.Approval, bars func(Claim) (bool, error)) error {
	return contend(func() error {
		claim, rev, err := j.claimOn(ctx, approval.Subject)
		if err != nil {
			return err
		}
		if barred, err := bars(claim); barred || err != nil {
			return err
		}
		own := Claim{RunID: approval.RunID, ApprovalID: approval.ID, At: approval.CreatedAt}
		return record.Save(ctx, j.table, claimKey(approval.Subject), rev, own)
	})
}

func askedReadsKey(caller actor.Actor) store.Key {
	return store.Key{Partition: "asked#" + digest.Of(caller.Tenant, caller.ID), Sort: "reads"}
}

// AskedAboutReads reports whether any read of a caller's has been put to a person. If none has, no read has a claim to look up.
func (j *Journal) AskedAboutReads(ctx context.Context, caller actor.Actor) (bool, error) {
	item, err := j.table.Get(ctx, askedReadsKey(caller))
	return item.Rev != store.Absent, err
}
