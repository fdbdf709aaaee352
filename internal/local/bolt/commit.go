package bolt

import (
	"context"
	"errors"

	"go.etcd.io/bbolt"

	"interlock/internal/state/store"
)

func (t *table) Commit(ctx context.Context, writes ...store.Write) error {
	if err := errors.Join(ctx.Err(), store.CheckLimits(writes)); err != nil {
		return err
	}
	return t.file.Update(func(tx *bbolt.Tx) error {
		items, err := tx.CreateBucketIfNotExists(t.items)
		if err != nil {
			return err
		}
		due, err := tx.CreateBucketIfNotExists(t.due)
		if err != nil {
			return err
		}
		items.FillPercent = 0.9 // Journals only append, so half-empty pages would stay so.

		olds := make([]store.Item, len(writes))
		conflict := false
		for i, w := range writes {
			olds[i], err = decodeItem(w.Key, items.Get(encodeKey(w.Key)))
			if err != nil {
				return err
			}
			if olds[i].Rev != store.Absent && olds[i].Rev == w.Rev && w.Rev != w.IfRev && !w.Delete {
				return nil // This very commit was applied before.
			}
			conflict = conflict || (w.IfRev != store.Any && w.IfRev != olds[i].Rev)
		}
		if conflict {
			return store.ErrConflict
		}
		for i, w := range writes {
			if err := apply(items, due, olds[i], w); err != nil {
				return err
			}
		}
		return nil
	})
}

func apply(items, due *bbolt.Bucket, old store.Item, w store.Write) error {
	if !old.Due.IsZero() {
		if err := due.Delete(dueKey(old)); err != nil {
			return err
		}
	}
	if w.Delete {
		return items.Delete(encodeKey(w.Key))
	}
	if !w.Due.IsZero() {
		if err := due.Put(dueKey(w.Item), nil); err != nil {
			return err
		}
	}
	return items.Put(encodeKey(w.Key), encodeItem(w.Item))
}
