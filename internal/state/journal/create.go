package journal

import (
	"cmp"
	"context"
	"time"

	"interlock/internal/base/parallel"
	"interlock/internal/base/redact"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// wakeGrace is how long a new run's first wake-up has to arrive before the sweep sends another.
const wakeGrace = 30 * time.Second

// Admission is what a new request must pass.
type Admission struct {
	Check func(run.Request) error
	// Secrets, and whatever is shaped like one, are removed from it before any of it is stored.
	Secrets redact.Secrets
	// Quotas refuse it if any is used up. With none, the run is counted when it starts, and waits for room.
	Quotas  quota.Set
	Arrival run.Arrival
	// Workers is how many runs can be worked on at once.
	Workers int
}

// Create accepts a request, or finds the run that an earlier delivery of it
// made. Only a new request needs admission, so a repeat is answered whatever has changed since.
func (j Runs) Create(ctx context.Context, req run.Request, now time.Time, admission Admission) (head Head, created bool, err error) {
	if err := req.Validate(); err != nil {
		return Head{}, false, err
	}
	sent := req.Digest()
	req = req.Without(admission.Secrets)
	err = record.Contend(ctx, func() (err error) {
		head, err = j.Head(ctx, req.RunID())
		created = err != nil && fault.From(err).Category == fault.NotFound
		if !created {
			return err
		}
		if err := admission.Check(req); err != nil {
			return err
		}
		head, err = j.insert(ctx, req, now, admission)
		return err
	})
	// The first delivery can have been stored before a secret in it was known for one.
	if err == nil && head.BodyDigest != req.Digest() && head.BodyDigest != sent {
		err = fault.New(fault.Conflict, "idempotency_conflict", "this idempotency key was already used with a different body")
	}
	return head, created, err
}

func (j Runs) insert(ctx context.Context, req run.Request, now time.Time, admission Admission) (Head, error) {
	quotas, tx := admission.Quotas, &transaction{part: part(j)}
	head := newHead(req, now, len(quotas) > 0)
	head.Lane = spread(head.ID, quota.ShareOf(admission.Workers).Lanes)
	measures := []quota.Measure{quota.Runs, quota.ToolCalls}
	if !req.Direct() {
		measures = append(measures, quota.Spend)
	}
	err := parallel.Do(ctx,
		func(ctx context.Context) error {
			room, err := Limits(j).Room(ctx, head, Metered{Quotas: quotas}, now, measures...)
			return cmp.Or(err, room.Refusal(now))
		},
		func(ctx context.Context) error { return Limits(j).checkBacklog(ctx, req.Actor, quotas, now) })
	if err != nil {
		return Head{}, err
	}
	if err := Limits(j).count(ctx, tx, head, Metered{Quotas: quotas, Use: quota.Use{quota.Runs: 1}}, now); err != nil {
		return Head{}, err
	}
	if err := Conversations(j).join(ctx, tx, &head, req); err != nil {
		return Head{}, err
	}
	stand(tx, &head, quota.Working, now)
	accept(tx, &head, run.Event{At: now, Accepted: &req, Arrival: admission.Arrival})
	return head, tx.commit(ctx, head.ID)
}

func newHead(req run.Request, now time.Time, counted bool) Head {
	return Head{
		Summary: run.Summary{ID: req.RunID(), Agent: req.Agent, ConversationID: req.ConversationID, Status: run.Queued, CreatedAt: now, Mode: req.Mode, ParentID: req.ParentID()},
		Caller:  actor.Actor{ID: req.Actor.ID, Tenant: req.Actor.Tenant}, BodyDigest: req.Digest(), Direct: req.Direct(), Attached: len(req.Files) > 0,
		Seq: 1, Due: now.Add(wakeGrace), Counted: counted, Shards: timelineShards,
	}
}

// accept adds a new run to a transaction.
func accept(tx *transaction, head *Head, first run.Event) {
	id, now := head.ID, first.At
	extend(tx, head, batch{first})
	tx.putHead(head)
	put(tx, callerKey(*head), store.Absent, id)
	put(tx, everyRun.key(*head, now, id), store.Absent, Accepted{ID: id, Tenant: head.Caller.Tenant, At: now})
	if first.Accepted.Compensates() {
		put(tx, compensationKey(first.Accepted.Order.Undoes, position(now, id)), store.Absent, id)
	}
}
