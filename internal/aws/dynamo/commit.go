package dynamo

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"interlock/internal/base/retry"
	"interlock/internal/state/store"
)

const maxCollisions = 8

func (t *table) Commit(ctx context.Context, writes ...store.Write) error {
	if err := store.CheckLimits(writes); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var cause diagnosis
	return retry.Do(ctx, func(failures int, _ error) (time.Duration, bool) {
		return rand.N(5 * time.Millisecond << (failures - 1)), cause == collided && failures <= maxCollisions
	}, func() error {
		err := t.send(ctx, writes)
		cause = diagnose(reasonsOf(err), writes)
		switch cause {
		case alreadyWritten:
			return nil
		case conditionFailed:
			return store.ErrConflict
		default:
			return err
		}
	})
}

// send makes a transaction only of several writes, since one costs double.
func (t *table) send(ctx context.Context, writes []store.Write) (err error) {
	actions := make([]types.TransactWriteItem, len(writes))
	for i, w := range writes {
		actions[i] = t.action(w)
	}
	switch {
	case len(actions) != 1:
		_, err = t.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: actions})
	case writes[0].Delete:
		d := actions[0].Delete
		_, err = t.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: t.name, Key: d.Key, ConditionExpression: d.ConditionExpression, ExpressionAttributeValues: d.ExpressionAttributeValues,
		})
	default:
		p := actions[0].Put
		_, err = t.client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName: t.name, Item: p.Item, ConditionExpression: p.ConditionExpression, ExpressionAttributeValues: p.ExpressionAttributeValues,
			ReturnValuesOnConditionCheckFailure: p.ReturnValuesOnConditionCheckFailure,
		})
	}
	return err
}

func (t *table) action(w store.Write) types.TransactWriteItem {
	var condition *string
	var values attributes
	switch w.IfRev {
	case store.Any:
	case store.Absent:
		condition = aws.String("attribute_not_exists(pk)")
	default:
		condition, values = aws.String("rev = :rev"), attributes{":rev": text(w.IfRev)}
	}
	if w.Delete {
		return types.TransactWriteItem{Delete: &types.Delete{
			TableName: t.name, Key: keyOf(w.Key), ConditionExpression: condition, ExpressionAttributeValues: values,
		}}
	}
	return types.TransactWriteItem{Put: &types.Put{
		TableName: t.name, Item: encode(w), ConditionExpression: condition, ExpressionAttributeValues: values,
		ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
	}}
}

// reasonsOf gives a lone write's error in the form of a transaction's.
func reasonsOf(err error) []types.CancellationReason {
	if failed, ok := errors.AsType[*types.ConditionalCheckFailedException](err); ok {
		return []types.CancellationReason{{Code: new("ConditionalCheckFailed"), Item: failed.Item}}
	}
	if _, ok := errors.AsType[*types.TransactionConflictException](err); ok {
		return []types.CancellationReason{{Code: new("TransactionConflict")}}
	}
	if cancelled, ok := errors.AsType[*types.TransactionCanceledException](err); ok {
		return cancelled.CancellationReasons
	}
	return nil
}

type diagnosis int

const (
	refused diagnosis = iota
	// collided: another transaction was in flight, or the table throttled. The
	// conditions may well hold, and the SDK retries neither.
	collided
	conditionFailed
	// alreadyWritten: a condition failed against this very commit, sent before.
	alreadyWritten
)

func diagnose(reasons []types.CancellationReason, writes []store.Write) diagnosis {
	found := refused
	for i, reason := range reasons {
		switch aws.ToString(reason.Code) {
		case "TransactionConflict", "ThrottlingError":
			found = max(found, collided)
		case "ConditionalCheckFailed":
			if old := decode(reason.Item); old.Rev != store.Absent && old.Rev == writes[i].Rev {
				return alreadyWritten
			}
			found = conditionFailed
		}
	}
	return found
}
