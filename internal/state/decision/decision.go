// Package decision owns the table of what people decided: approvals and pauses.
// It is apart from the journal so that the turn function, which reads it, cannot write it.
package decision

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// Table holds at most one decision for each approval, which never changes.
type Table struct {
	table store.Store
	// agreedAt is when a copy of the pauses was last seen to agree with them, in Unix nanoseconds.
	agreedAt atomic.Int64
}

// New returns the decisions kept in table.
func New(table store.Store) *Table { return &Table{table: table} }

func key(approvalID string) store.Key {
	return store.Key{Partition: "decision#" + approvalID, Sort: "decision"}
}

// approversKey keeps apart those who had seen different numbers of later messages, so that only yeses to the same thing add up.
func approversKey(approvalID string, seen int) store.Key {
	k := store.Key{Partition: key(approvalID).Partition, Sort: "approvers"}
	if seen > 0 {
		k.Sort += "#" + strconv.Itoa(seen)
	}
	return k
}

const (
	reminderPrefix = "wake#"
	// remindAfter gives a decision's own wake-up time to arrive.
	remindAfter = 30 * time.Second
)

// reminderKey is that of the item which has the sweep wake a run for a decision, in case nothing else has.
func reminderKey(approvalID, runID string) store.Key {
	return store.Key{Partition: key(approvalID).Partition + "#reminder", Sort: reminderPrefix + runID}
}

// Get returns the decision on an approval, or nil.
func (b *Table) Get(ctx context.Context, approvalID string) (*run.Decision, error) {
	decision, _, err := record.Get[*run.Decision](ctx, b.table, key(approvalID))
	return decision, err
}

// ApprovedBy returns who has approved so far, having seen a number of later messages.
func (b *Table) ApprovedBy(ctx context.Context, approvalID string, seen int) ([]string, error) {
	people, _, err := record.Get[[]string](ctx, b.table, approversKey(approvalID, seen))
	return people, err
}

// Cast records one person's choice on one of a run's approvals. An approval becomes the decision once enough
// different people have given it, and any other choice at once. If there is
// already a decision, it returns that.
func (b *Table) Cast(ctx context.Context, runID string, choice run.Decision, needed int) (standing run.Decision, final bool, err error) {
	err = record.Contend(ctx, func() (err error) {
		standing, final, err = b.cast(ctx, runID, choice, needed)
		return err
	})
	return standing, final, err
}

func (b *Table) cast(ctx context.Context, runID string, choice run.Decision, needed int) (standing run.Decision, final bool, err error) {
	people, rev, err := record.Get[[]string](ctx, b.table, approversKey(choice.ApprovalID, choice.Seen))
	if err != nil {
		return choice, false, err
	}
	earlier, decisionRev, err := record.Get[*run.Decision](ctx, b.table, key(choice.ApprovalID))
	if err != nil {
		return choice, false, err
	}
	if earlier != nil {
		return *earlier, true, nil
	}
	if decisionRev != store.Absent { // Forget has been here.
		choice = choice.Wordless()
	}
	choice.ApprovedBy = people
	if choice.Choice == run.Approve {
		if slices.Contains(people, choice.By) {
			return choice, false, nil
		}
		choice.ApprovedBy = append(choice.ApprovedBy, choice.By)
	}
	final = choice.Choice != run.Approve || len(choice.ApprovedBy) >= needed
	return choice, final, b.commit(ctx, runID, choice, rev, decisionRev, final)
}

func (b *Table) commit(ctx context.Context, runID string, choice run.Decision, approversRev, decisionRev string, final bool) error {
	approvers, err := record.Put(approversKey(choice.ApprovalID, choice.Seen), approversRev, choice.ApprovedBy)
	if err != nil {
		return err
	}
	approvers.Due = choice.KeepUntil
	if !final {
		return record.Commit(ctx, b.table, approvers)
	}
	decision, decisionErr := record.Put(key(choice.ApprovalID), decisionRev, choice)
	reminder, err := record.Put(reminderKey(choice.ApprovalID, runID), store.Any, true)
	if err := cmp.Or(decisionErr, err); err != nil {
		return err
	}
	reminder.Due = choice.At.Add(remindAfter)
	return record.Commit(ctx, b.table, approvers, decision, reminder)
}

// Forget removes what a decision says of its subject: its reason, and an edit's arguments. Who decided what stays.
// Where there is no decision yet it leaves a null, so that one which is on its way is stored without them.
func (b *Table) Forget(ctx context.Context, approvalID string) error {
	return record.Contend(ctx, func() error {
		decided, rev, err := record.Get[*run.Decision](ctx, b.table, key(approvalID))
		if err != nil {
			return err
		}
		if decided != nil {
			decided = new(decided.Wordless())
		}
		return record.Replace(ctx, b.table, key(approvalID), rev, decided)
	})
}

// Sweep wakes the runs whose reminders are due by a time, and deletes those and the decisions whose retention is over.
func (b *Table) Sweep(ctx context.Context, by time.Time, wake func(ctx context.Context, runID string) error) error {
	due, err := b.table.Due(ctx, by)
	if err != nil {
		return err
	}
	_, err = parallel.Map(ctx, due, func(ctx context.Context, item store.Item) (struct{}, error) {
		return struct{}{}, b.clear(ctx, item, wake)
	})
	return err
}

func (b *Table) clear(ctx context.Context, due store.Item, wake func(context.Context, string) error) (err error) {
	if runID, reminds := strings.CutPrefix(due.Sort, reminderPrefix); reminds {
		err = wake(ctx, runID)
	} else { // The item that is due goes last, so that a purge which is cut short is taken up again.
		err = record.Purge(ctx, b.table, due.Partition, func(sort string) bool { return sort == due.Sort })
	}
	if err != nil {
		return err
	}
	return record.Purge(ctx, b.table, due.Partition, func(string) bool { return false })
}
