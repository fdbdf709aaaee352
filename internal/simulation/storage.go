package simulation

import (
	"context"
	"time"

	"interlock/internal/testkit/memory"
	"interlock/shared/store"
)

const runsTable, decisionsTable, cardsTable, ledgerTable = "runs", "decisions", "cards", "ledger"

// storage is the store port to the table of that name, in the calling process's world.
type storage string

func read[T any](ctx context.Context, s storage, what string, from func(*memory.Table) (T, error)) (T, error) {
	return cross(ctx, "reads "+what, func(p *process) (none T, _ error) {
		if p.strikes(failedRead) {
			return none, errNoReply
		}
		return from(p.tables[string(s)])
	})
}

func (s storage) Get(ctx context.Context, key store.Key) (store.Item, error) {
	return read(ctx, s, key.Partition+" "+key.Sort, func(t *memory.Table) (store.Item, error) { return t.Get(ctx, key) })
}

func (s storage) Range(ctx context.Context, q store.Query) ([]store.Item, error) {
	return read(ctx, s, q.Partition+" "+q.Prefix, func(t *memory.Table) ([]store.Item, error) { return t.Range(ctx, q) })
}

func (s storage) Due(ctx context.Context, by time.Time) ([]store.Item, error) {
	return read(ctx, s, "what is due", func(t *memory.Table) ([]store.Item, error) { return t.Due(ctx, by) })
}

func (s storage) Commit(ctx context.Context, writes ...store.Write) error {
	_, err := exchange(ctx, "commits to "+string(s), func(p *process, reply func(any, error)) {
		commit := func() error { return p.tables[string(s)].Commit(ctx, writes...) }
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
