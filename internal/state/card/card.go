// Package card owns the table of how approvals reach people: each one's Slack
// message and its task token. Only the approve function writes it, and no tool reads it.
package card

import (
	"context"
	"time"

	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// Table reads and writes the cards table.
type Table struct{ table store.Store }

// New returns the cards kept in table.
func New(table store.Store) *Table { return &Table{table: table} }

func key(approvalID, sort string) store.Key {
	return store.Key{Partition: "card#" + approvalID, Sort: sort}
}

// Get returns an approval's card, or nil if nobody has tried to post one.
func (b *Table) Get(ctx context.Context, approvalID string) (*views.Card, error) {
	c, _, err := record.Get[*views.Card](ctx, b.table, key(approvalID, "card"))
	return c, err
}

// Save needs no condition, because an approval has one workflow, which does one thing at a time.
func (b *Table) Save(ctx context.Context, approvalID string, c views.Card) error {
	return record.Save(ctx, b.table, key(approvalID, "card"), store.Any, c)
}

// Token returns the latest task token, or "". It is a credential, and must not leave the server.
func (b *Table) Token(ctx context.Context, approvalID string) (string, error) {
	token, _, err := record.Get[string](ctx, b.table, key(approvalID, "token"))
	return token, err
}

// SaveToken replaces the task token with one that is of no use after a time.
func (b *Table) SaveToken(ctx context.Context, approvalID, token string, until time.Time) error {
	write, err := record.Put(key(approvalID, "token"), store.Any, token)
	if err != nil {
		return err
	}
	write.Lapses = until
	return record.Commit(ctx, b.table, write)
}
