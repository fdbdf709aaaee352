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
	actions := make([]types.TransactWriteItem, len(writes))
	for i, w := range writes {
		var err error
		actions[i], err = t.action(w)
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var cause diagnosis
	return retry.Do(ctx, func(failures int, _ error) (time.Duration, bool) {
		return rand.N(5 * time.Millisecond << (failures - 1)), cause == collided && failures <= maxCollisions
	}, func() error {
		_, err := t.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: actions})
		cause = refused
		if cancelled, ok := errors.AsType[*types.TransactionCanceledException](err); ok {
			cause = diagnose(cancelled.CancellationReasons, writes)
		}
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

func (t *table) action(w store.Write) (types.TransactWriteItem, error) {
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
		}}, nil
	}
	item, err := encode(w)
	return types.TransactWriteItem{Put: &types.Put{
		TableName: t.name, Item: item, ConditionExpression: condition, ExpressionAttributeValues: values,
		ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
	}}, err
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
			if old, err := decode(reason.Item); err == nil && old.Rev != store.Absent && old.Rev == writes[i].Rev {
				return alreadyWritten
			}
			found = conditionFailed
		}
	}
	return found
}
