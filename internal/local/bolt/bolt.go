// Package bolt is the embedded store: every table in one bbolt file.
package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"interlock/internal/state/store"
	"interlock/shared/fault"
)

// DB is a file that one process holds at a time.
type DB struct{ file *bbolt.DB }

// Open opens the file at path, or creates it.
func Open(path string) (*DB, error) {
	file, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: 2 * time.Second})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fault.New(fault.Conflict, "data_in_use", "%s is in use by another interlock process", path)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return &DB{file: file}, nil
}

// OpenScratch is Open for a file that will not outlive this process, and so need not wait for the disk.
func OpenScratch(path string) (*DB, error) {
	db, err := Open(path)
	if err == nil {
		db.file.NoSync = true
	}
	return db, err
}

// InUse reports, without waiting, whether a process holds the file at path.
func InUse(path string) bool {
	file, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: time.Nanosecond})
	if err == nil {
		err = file.Close()
	}
	return errors.Is(err, bolterrors.ErrTimeout)
}

// Close waits for commits in progress and releases the file.
func (db *DB) Close() error { return db.file.Close() }

// Table returns the named table, which is created on its first write.
func (db *DB) Table(name string) store.Store {
	return &table{file: db.file, items: []byte("v1/items/" + name), due: []byte("v1/due/" + name)}
}

type table struct {
	file       *bbolt.DB
	items, due []byte
}

// view runs read on a bucket, unless nothing has been written to it yet.
func (t *table) view(ctx context.Context, name []byte, read func(*bbolt.Bucket) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return t.file.View(func(tx *bbolt.Tx) error {
		if bucket := tx.Bucket(name); bucket != nil {
			return read(bucket)
		}
		return nil
	})
}

func (t *table) Get(ctx context.Context, key store.Key) (store.Item, error) {
	item := store.Item{Key: key}
	err := t.view(ctx, t.items, func(items *bbolt.Bucket) (err error) {
		item, err = decodeItem(key, items.Get(encodeKey(key)))
		return err
	})
	return item, err
}

func (t *table) Range(ctx context.Context, q store.Query) ([]store.Item, error) {
	var found []store.Item
	err := t.view(ctx, t.items, func(items *bbolt.Bucket) error {
		prefix := encodeKey(store.Key{Partition: q.Partition, Sort: q.Prefix})
		cursor := items.Cursor()
		step := cursor.Next
		if q.Reverse {
			step = cursor.Prev
		}
		for k, v := seek(cursor, q); bytes.HasPrefix(k, prefix) && (q.Limit == 0 || len(found) < q.Limit); k, v = step() {
			item, err := decodeItem(decodeKey(k), v)
			if err != nil {
				return err
			}
			found = append(found, item)
		}
		return nil
	})
	return found, err
}

// seek moves the cursor to the first item that the query could return.
func seek(cursor *bbolt.Cursor, q store.Query) (key, value []byte) {
	from := store.Key{Partition: q.Partition, Sort: q.After}
	switch {
	case q.After == "" && q.Reverse:
		from.Sort = q.Prefix + "\xff"
	case q.After == "":
		from.Sort = q.Prefix
	case !q.Reverse:
		from.Sort += "\x00"
	}
	key, value = cursor.Seek(encodeKey(from))
	switch {
	case !q.Reverse:
		return key, value
	case key == nil:
		return cursor.Last()
	default:
		return cursor.Prev()
	}
}

func (t *table) Due(ctx context.Context, by time.Time) ([]store.Item, error) {
	var items []store.Item
	err := t.view(ctx, t.due, func(due *bbolt.Bucket) error {
		cursor := due.Cursor()
		for k, _ := cursor.First(); k != nil && int64(binary.BigEndian.Uint64(k)) <= by.UnixMilli(); k, _ = cursor.Next() {
			items = append(items, store.Item{Key: decodeKey(k[timeBytes:]), Due: time.UnixMilli(int64(binary.BigEndian.Uint64(k)))})
		}
		return nil
	})
	return items, err
}
