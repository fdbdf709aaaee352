package dynamo

import (
	"hash/crc32"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"interlock/internal/state/store"
)

const (
	dueIndex = "due"
	// dueShards spreads the index's writes. It may grow but never shrink.
	dueShards = 192
)

// DueShard is the key of the due index under which a partition's items are.
func DueShard(partition string) int { return int(crc32.ChecksumIEEE([]byte(partition)) % dueShards) }

type attributes = map[string]types.AttributeValue

// encode gives only a due item the due_ attributes, which keeps the index sparse.
func encode(item store.Write) attributes {
	attrs := keyOf(item.Key)
	attrs["rev"] = text(item.Rev)
	if len(item.Value) > 0 {
		attrs["val"] = &types.AttributeValueMemberB{Value: item.Value}
	}
	if !item.Due.IsZero() {
		attrs["due_shard"], attrs["due_at"] = text(strconv.Itoa(DueShard(item.Partition))), number(item.Due.UnixMilli())
	}
	if !item.Lapses.IsZero() {
		attrs["ttl"] = number(item.Lapses.Unix())
	}
	return attrs
}

// decode leaves out an attribute of the wrong type, so that its record is found damaged.
func decode(attrs attributes) store.Item {
	item := store.Item{Key: store.Key{Partition: textOf(attrs["pk"]), Sort: textOf(attrs["sk"])}, Rev: textOf(attrs["rev"])}
	if value, ok := attrs["val"].(*types.AttributeValueMemberB); ok {
		item.Value = value.Value
	}
	if due, ok := attrs["due_at"].(*types.AttributeValueMemberN); ok {
		millis, _ := strconv.ParseInt(due.Value, 10, 64) // Any other number is due at once.
		item.Due = time.UnixMilli(millis)
	}
	return item
}

func keyOf(key store.Key) attributes {
	return attributes{"pk": text(key.Partition), "sk": text(key.Sort)}
}

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func textOf(value types.AttributeValue) string {
	if s, ok := value.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}
