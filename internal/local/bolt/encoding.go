package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"interlock/internal/state/store"
)

// An item is stored under partition NUL sort, as due time, revision, NUL, value.
// The due index is keyed by due time, then the item's key.

const timeBytes = 8

func encodeKey(key store.Key) []byte { return []byte(key.Partition + "\x00" + key.Sort) }

func decodeKey(raw []byte) store.Key {
	partition, sort, _ := strings.Cut(string(raw), "\x00")
	return store.Key{Partition: partition, Sort: sort}
}

func encodeTime(t time.Time) []byte {
	if t.IsZero() {
		return make([]byte, timeBytes)
	}
	return binary.BigEndian.AppendUint64(nil, uint64(t.UnixMilli()))
}

func dueKey(item store.Item) []byte { return slices.Concat(encodeTime(item.Due), encodeKey(item.Key)) }

func encodeItem(item store.Item) []byte {
	return slices.Concat(encodeTime(item.Due), []byte(item.Rev+"\x00"), item.Value)
}

func decodeItem(key store.Key, raw []byte) (store.Item, error) {
	item := store.Item{Key: key}
	if raw == nil {
		return item, nil
	}
	rev, value, ok := bytes.Cut(raw[min(timeBytes, len(raw)):], []byte{0})
	if !ok {
		return item, fmt.Errorf("bolt: item %s %s is damaged", key.Partition, key.Sort)
	}
	item.Rev, item.Value = string(rev), bytes.Clone(value) // raw is valid only inside its transaction.
	if due := binary.BigEndian.Uint64(raw); due != 0 {
		item.Due = time.UnixMilli(int64(due))
	}
	return item, nil
}
