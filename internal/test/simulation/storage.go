package simulation

import (
	"context"
	"time"

	"interlock/internal/local/memory"
	"interlock/internal/state/store"
)

const runsTable, decisionsTable, cardsTable, draftsTable, ledgerTable = "runs", "decisions", "cards", "drafts", "ledger"

// eventsPrefix starts the keys of a journal's events.
const eventsPrefix = "events#"

// storage is the store port to the table of that name, in the calling process's world.
type storage string

func (s storage) read(ctx context.Context, what string, from func(*memory.Table) ([]store.Item, error)) ([]store.Item, error) {
	return cross(ctx, "reads "+what, func(p *process) ([]store.Item, error) {
		if p.strikes(failedRead) {
			return nil, errNoReply
		}
		items, err := from(p.tables[string(s)])
		for i, item := range items {
			items[i] = p.sees(item)
		}
		return items, err
	})
}

func (s storage) Get(ctx context.Context, key store.Key) (store.Item, error) {
	what := key.Partition + " " + key.Sort
	items, err := together(ctx, string(s)+" "+what, func() ([]store.Item, error) {
		return s.read(ctx, what, func(t *memory.Table) ([]store.Item, error) {
			item, err := t.Get(ctx, key)
			return []store.Item{item}, err
		})
	})
	if err != nil {
		return store.Item{}, err
	}
	return items[0], nil
}

func (s storage) Range(ctx context.Context, q store.Query) ([]store.Item, error) {
	return s.read(ctx, q.Partition+" "+q.Prefix, func(t *memory.Table) ([]store.Item, error) { return t.Range(ctx, q) })
}

func (s storage) Due(ctx context.Context, by time.Time) ([]store.Item, error) {
	return s.read(ctx, "what is due", func(t *memory.Table) ([]store.Item, error) { return t.Due(ctx, by) })
}

// mayDamage may spoil one of the records in the journal of a run that has not ended.
func (w *world) mayDamage(e *errand) {
	ctx, runs := context.Background(), w.tables[runsTable]
	items, _ := runs.Range(ctx, store.Query{Partition: "run#" + e.id, Prefix: eventsPrefix}) // A Table never fails a read.
	if len(items) < 2 || e.answer != nil || e.damaged || !w.strikes(damage) {
		return
	}
	spoiled := pick(w, items...)
	spoiled.Value = spoiled.Value[:len(spoiled.Value)/2]
	w.tell("%s %s is cut short", spoiled.Partition, spoiled.Sort)
	e.damaged = runs.Commit(ctx, store.Write{Item: spoiled, IfRev: store.Any}) == nil
}

func (s storage) Commit(ctx context.Context, writes ...store.Write) error {
	_, err := exchange(ctx, "commits to "+writes[0].Partition, func(p *process, reply func(any, error)) {
		p.markNewer(writes)
		commit := func() error {
			defer p.noteStored(writes)
			return p.tables[string(s)].Commit(ctx, writes...)
		}
		switch {
		case p.strikes(collision):
			reply(nil, errNoReply)
		case p.strikes(unackedWrite):
			_ = commit()
			reply(nil, errNoReply)
		case p.strikes(lateWrite):
			p.after(p.upTo(10*time.Second), func() { p.tell("has its late commit land: %v", commit()) })
			reply(nil, errNoReply)
		case p.strikes(resentWrite): // The SDK's own retry, with others' writes in between.
			_ = commit()
			p.after(p.upTo(3*time.Second), func() { reply(nil, commit()) })
		default:
			reply(nil, commit())
		}
	})
	return err
}
