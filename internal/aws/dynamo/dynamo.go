// Package dynamo is the store on DynamoDB.
package dynamo

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/internal/base/parallel"
	"interlock/internal/state/store"
)

// The SDK sets no deadline of its own.
const callTimeout = 10 * time.Second

type table struct {
	client *dynamodb.Client
	name   *string
	// Due reads the shards from this one, and every so many after it.
	firstShard, shardStep int
}

// New returns the store for a table shaped as in template.yaml.
func New(client *dynamodb.Client, name string) store.Store {
	return NewPart(client, name, 0, 1)
}

// NewPart is New for one of several readers that share what is due between them, counted from zero.
func NewPart(client *dynamodb.Client, name string, part, parts int) store.Store {
	return &table{client: client, name: &name, firstShard: part, shardStep: parts}
}

func (t *table) Get(ctx context.Context, key store.Key) (store.Item, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	out, err := t.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: t.name, Key: keyOf(key), ConsistentRead: aws.Bool(true)})
	if err != nil || len(out.Item) == 0 {
		return store.Item{Key: key}, err
	}
	return decode(out.Item), nil
}

func (t *table) Range(ctx context.Context, q store.Query) ([]store.Item, error) {
	in := &dynamodb.QueryInput{
		KeyConditionExpression:    aws.String("pk = :partition"),
		ExpressionAttributeValues: attributes{":partition": text(q.Partition)},
		ScanIndexForward:          aws.Bool(!q.Reverse),
		ConsistentRead:            aws.Bool(true),
	}
	if q.Prefix != "" {
		*in.KeyConditionExpression += " AND begins_with(sk, :prefix)"
		in.ExpressionAttributeValues[":prefix"] = text(q.Prefix)
	}
	if q.After != "" {
		in.ExclusiveStartKey = keyOf(store.Key{Partition: q.Partition, Sort: q.After})
	}
	return t.query(ctx, in, q.Limit)
}

func (t *table) Due(ctx context.Context, by time.Time) ([]store.Item, error) {
	var queries []*dynamodb.QueryInput
	for shard := t.firstShard; shard < dueShards; shard += t.shardStep {
		queries = append(queries, &dynamodb.QueryInput{
			IndexName:                 aws.String(dueIndex),
			KeyConditionExpression:    aws.String("due_shard = :shard AND due_at <= :by"),
			ExpressionAttributeValues: attributes{":shard": text(strconv.Itoa(shard)), ":by": number(by.UnixMilli())},
		})
	}
	shards, err := parallel.Map(ctx, queries, func(ctx context.Context, in *dynamodb.QueryInput) ([]store.Item, error) { return t.query(ctx, in, 0) })
	if err != nil {
		return nil, err
	}
	due := slices.Concat(shards...)
	for i, item := range due {
		due[i] = store.Item{Key: item.Key, Due: item.Due}
	}
	return due, nil
}

// query follows DynamoDB's 1 MB pages until it has limit items, or all if limit is zero.
func (t *table) query(ctx context.Context, in *dynamodb.QueryInput, limit int) ([]store.Item, error) {
	in.TableName = t.name
	var items []store.Item
	for {
		if limit > 0 {
			in.Limit = aws.Int32(int32(min(limit-len(items), 1000)))
		}
		pageCtx, cancel := context.WithTimeout(ctx, callTimeout)
		page, err := t.client.Query(pageCtx, in)
		cancel()
		if err != nil {
			return nil, err
		}
		for _, attrs := range page.Items {
			items = append(items, decode(attrs))
		}
		if len(page.LastEvaluatedKey) == 0 || (limit > 0 && len(items) >= limit) {
			return items, nil
		}
		in.ExclusiveStartKey = page.LastEvaluatedKey
	}
}
