package dynamo

import (
	"fmt"
	"hash/crc32"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"interlock/internal/state/store"
)

const (
	dueIndex = "due"
	// dueShards spreads the index's writes. It may grow but never shrink.
	dueShards = 8
)

type attributes = map[string]types.AttributeValue

// row is an item as the table holds it. Only due items have the due_
// attributes, which keeps the index sparse.
type row struct {
	Partition string `dynamodbav:"pk"`
	Sort      string `dynamodbav:"sk"`
	Rev       string `dynamodbav:"rev"`
	Value     []byte `dynamodbav:"val,omitempty"`
	DueShard  string `dynamodbav:"due_shard,omitempty"`
	DueAt     int64  `dynamodbav:"due_at,omitempty"`
	TTL       int64  `dynamodbav:"ttl,omitempty"`
}

func encode(item store.Write) (attributes, error) {
	r := row{Partition: item.Partition, Sort: item.Sort, Rev: item.Rev, Value: item.Value}
	if !item.Due.IsZero() {
		r.DueShard = fmt.Sprint(crc32.ChecksumIEEE([]byte(item.Partition)) % dueShards)
		r.DueAt = item.Due.UnixMilli()
	}
	if !item.Lapses.IsZero() {
		r.TTL = item.Lapses.Unix()
	}
	return attributevalue.MarshalMap(r)
}

func decode(attrs attributes) (store.Item, error) {
	var r row
	if err := attributevalue.UnmarshalMap(attrs, &r); err != nil {
		return store.Item{}, err
	}
	item := store.Item{Key: store.Key{Partition: r.Partition, Sort: r.Sort}, Rev: r.Rev, Value: r.Value}
	if r.DueShard != "" {
		item.Due = time.UnixMilli(r.DueAt)
	}
	return item, nil
}

func keyOf(key store.Key) attributes {
	return attributes{"pk": text(key.Partition), "sk": text(key.Sort)}
}

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }
