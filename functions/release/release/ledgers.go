package release

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/functions/release/ledgers"
)

// lookTimeout leaves the function time to answer.
const lookTimeout = 20 * time.Second

// checkLedgers refuses a deploy that would forget effects, or that cannot tell.
func checkLedgers(ctx context.Context, db *dynamodb.Client, event cfn.Event) error {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	stack := ledgers.Stack{Name: stackName(event), Own: map[string]string{}}
	stack.Abandoned, _ = event.ResourceProperties["Abandoned"].(string)
	own, _ := event.ResourceProperties["Ledgers"].(map[string]any)
	for id, name := range own {
		stack.Own[id], _ = name.(string)
	}
	forgotten, err := stack.Forgotten(ctx, db)
	if err != nil {
		return fmt.Errorf("could not look for the ledgers of an earlier stack, so deploy again: %.1000s", err.Error())
	}
	if len(forgotten) > 0 {
		return fmt.Errorf("%s. %.3000s", ledgers.Risk, stack.Remedy(forgotten))
	}
	return nil
}
