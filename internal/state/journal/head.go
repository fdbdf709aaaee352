package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// Head is the item that every commit moves. Its revision is the fence.
type Head struct {
	run.Summary
	Caller     actor.Actor `json:"caller"`
	BodyDigest string      `json:"body_digest"`
	// Direct is set for an outside agent's call.
	Direct bool `json:"direct,omitempty"`
	// Attached is set if its request came with files, and Noted if it has changed the notes about its caller. Removal must then look there too.
	Attached bool `json:"attached,omitempty"`
	Noted    bool `json:"noted,omitempty"`
	// StoppedAt is when it ended, or last began to wait.
	StoppedAt time.Time `json:"stopped_at,omitzero"`
	// Seq is the number of events.
	Seq   int    `json:"seq"`
	Lease *Lease `json:"lease,omitempty"`
	// Places are those in the lines for a worker.
	Places quota.Places `json:"places,omitzero"`
	// Lane is its part of its tenant's line, and Shards is how many its timelines have. Format 1 has neither.
	Lane   int `json:"lane,omitempty"`
	Shards int `json:"shards,omitempty"`
	// Counted is set if the run was counted towards quotas when it was accepted.
	Counted bool `json:"counted,omitempty"`
	// Due is when the sweep wakes the run. Once it has ended, with no approval or outbox entry left, that is FollowAt or RemoveAt.
	Due       time.Time      `json:"due,omitzero"`
	Approvals []openApproval `json:"approvals,omitempty"`
	// Asked are the IDs of its latest approvals, so that no damage to its journal hides one from an erasure.
	Asked []string `json:"asked,omitempty"`
	// Granted are its latest grants, so that no such damage hides a ledger's entry either.
	Granted []grantRef `json:"granted,omitempty"`
	// Lapsed has Expire or Withdraw for each approval that the run closed without a person's decision.
	Lapsed map[string]run.Choice `json:"lapsed,omitempty"`
	Outbox []OutboxEntry         `json:"notices,omitempty"`
	Tags   views.Tags            `json:"marks,omitzero"`
	// Unsettled is the ID of the run's write that may be under way. There is at most one.
	Unsettled string `json:"unsettled,omitempty"`
	// Made are its latest effects until it ends, so that no damage to its journal hides one.
	Made []effectRef `json:"made,omitempty"`
	// Result is the first and only answer. Its actions are kept up to date.
	Result *run.View `json:"result,omitempty"`

	// Message is its number among its conversation's requests, or for a direct call how many came before. FirstTurn and Turn are the numbers of its first and latest turns there.
	Message   int `json:"message,omitempty"`
	FirstTurn int `json:"first_turn,omitempty"`
	Turn      int `json:"turn,omitempty"`
	// FollowAt is when an ended run next asks after a write that is uncertain, or that can still fail.
	FollowAt time.Time `json:"follow_at,omitzero"`
	// Gap is the events that were given up as damaged.
	Gap  Gap  `json:"gap,omitzero"`
	Idle Idle `json:"idle,omitzero"`
	// RemoveAt is when more of an ended run is next to be removed. Zero is never.
	RemoveAt time.Time `json:"remove_at,omitzero"`
	// Erasing has all of it removed as soon as it has ended, whatever its retention.
	Erasing bool `json:"erasing,omitempty"`
	// Remains is its tombstone, once it has been removed, unless that is too large to be here.
	Remains json.RawMessage `json:"remains,omitempty"`
	// Tail is its latest events, which no batch has yet. So most commits are of the head alone.
	Tail []json.RawMessage `json:"tail,omitempty"`

	rev string
}

// Lease saves paying the model twice. Nothing rests on it for correctness.
type Lease struct {
	Until time.Time `json:"until"`
	// Holder tells a worker its own lease, even from a commit whose answer it never got.
	Holder string `json:"holder,omitempty"`
	// Boot is set by a local runtime, whose leases die with it.
	Boot string `json:"boot,omitempty"`
}

func headKey(id string) store.Key { return store.Key{Partition: runPrefix + id, Sort: "head"} }

// scoped names something that a caller's runs share. Shadow runs have their own, so that no live run reads what one of them said or saved.
func (h Head) scoped(name string) string {
	if h.Mode == run.Shadow {
		return digest.Of(h.Caller.Tenant, h.Caller.ID, name, string(h.Mode))
	}
	return digest.Of(h.Caller.Tenant, h.Caller.ID, name)
}

// Head returns a run's head.
func (j Runs) Head(ctx context.Context, id string) (Head, error) {
	if !run.IsID(id) {
		return Head{}, errNoRun()
	}
	item, err := j.table.Get(ctx, headKey(id))
	if err != nil || item.Rev == store.Absent {
		return Head{}, cmp.Or(err, errNoRun())
	}
	head, err := record.Decode[Head](ctx, j.table, item)
	if err == nil && (head.ID != id || (head.Status == run.Done) != (head.Result != nil)) {
		err = record.Corrupt(headKey(id))
	}
	if item.Due.After(head.Due) { // AwaitLease has moved it.
		head.Due = item.Due.UTC()
	}
	head.rev = item.Rev
	return head, err
}

// HeadFor is Head for a caller, to whom anyone else's run does not exist.
func (j Runs) HeadFor(ctx context.Context, caller actor.Actor, id string) (Head, error) {
	head, err := j.Head(ctx, id)
	if err == nil && !head.Caller.Is(caller) && (head.Removed != run.Erased || !head.Caller.Is(pseudonym(caller))) {
		return Head{}, errNoRun()
	}
	return head, err
}

func errNoRun() error { return fault.New(fault.NotFound, "run_not_found", "there is no such run") }
