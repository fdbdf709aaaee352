package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/functions/release/ledgers"
	"interlock/internal/cli/cloud"
)

func (e *exam) findStack(ctx context.Context) Finding {
	var err error
	e.stack, err = cloud.Find(ctx, e.aws, e.Stack)
	switch e.stack.Status {
	case "ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "CREATE_FAILED":
		return failed(fmt.Errorf("its first deploy failed, and a stack in %s cannot be deployed again", e.stack.Status), fmt.Sprintf(
			"See why with aws cloudformation describe-stack-events --stack-name %[1]s, and before you deploy again run: aws cloudformation delete-stack --stack-name %[1]s", e.Stack))
	case "UPDATE_ROLLBACK_FAILED":
		return failed(errors.New("a deploy failed, and so did its rollback"), "aws cloudformation continue-update-rollback --stack-name "+e.Stack)
	}
	if err != nil {
		return failed(err, "Deploy it with sam build && sam deploy. To find it you need cloudformation:DescribeStacks.")
	}
	return fine("%s is %s", e.Stack, e.stack.Status)
}

// earlierLedgers makes the check that a deploy makes. It needs no stack, so it can come before the first.
func (e *exam) earlierLedgers(ctx context.Context) Finding {
	const needs, mend = "cloudformation:ListStackResources, dynamodb:ListTables and dynamodb:Scan", "Try again."
	stack := ledgers.Stack{Name: e.Stack, Abandoned: e.stack.Parameters["AbandonedLedgers"]}
	if e.stack.Status != "" {
		own, err := e.stack.Tables(ctx)
		if err != nil {
			return unchecked(err, needs, mend)
		}
		stack.Own = own
	}
	forgotten, err := stack.Forgotten(ctx, dynamodb.NewFromConfig(e.aws))
	if err != nil {
		return unchecked(err, needs, mend)
	}
	if len(forgotten) > 0 {
		return failed(errors.New(ledgers.Risk), stack.Remedy(forgotten))
	}
	return fine("no earlier stack of this name left one that is still needed")
}
