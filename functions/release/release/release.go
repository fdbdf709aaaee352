// Package release is the release gate and the check for earlier ledgers. They are CloudFormation
// custom resources, so that they stop a deploy however that was begun.
package release

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/functions/release/ledgers"
	"interlock/internal/aws/boot"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/attest"
	"interlock/shared/contract"
)

// physicalID never changes, since a new one would have the old resource deleted.
// Both resources have it, so that after a rollback an earlier release of this function can delete either.
const physicalID = "release-gate"

// Handler judges the agents that were built into it, which are those built into the other functions.
func Handler(agents, contracts fs.FS, db *dynamodb.Client, log *slog.Logger) func(context.Context, cfn.Event) (string, error) {
	return cfn.LambdaWrap(func(ctx context.Context, event cfn.Event) (string, map[string]any, error) {
		if event.RequestType == cfn.RequestDelete {
			return physicalID, nil, nil
		}
		if event.ResourceType == "Custom::LedgerCheck" {
			return physicalID, nil, checkLedgers(ctx, db, event)
		}
		override, _ := event.ResourceProperties["Override"].(string)
		record, err := admit(agents, contracts, override)
		if err != nil {
			log.Error("release refused", "stack", event.StackID, "cause", err)
			return physicalID, nil, fmt.Errorf("%.1000s%s", err.Error(), beforeRetry(event)) // The whole answer can be 4 KB.
		}
		log.Warn("release admitted", "stack", event.StackID, "record", record)
		return physicalID, map[string]any{"Record": fmt.Sprintf("%.256s", record)}, nil // It becomes a function's description.
	})
}

// beforeRetry is for a deploy that was not made with samconfig.toml, which has sam delete such a stack.
func beforeRetry(event cfn.Event) string {
	if event.RequestType != cfn.RequestCreate {
		return ""
	}
	return " If this leaves the stack in ROLLBACK_COMPLETE, first run: aws cloudformation delete-stack --stack-name " + stackName(event)
}

// stackName reads it from an ID, which ends in stack/NAME/UUID.
func stackName(event cfn.Event) string {
	_, rest, _ := strings.Cut(event.StackID, "/")
	name, _, _ := strings.Cut(rest, "/")
	return name
}

// admit loads the agents itself: a function that failed to start would leave CloudFormation waiting.
func admit(agents, contracts fs.FS, override string) (record string, err error) {
	tools, err := contract.Load(contracts)
	if err != nil {
		return "", err
	}
	deployed, err := agent.Load(agents, tools)
	if err != nil {
		return "", err
	}
	review, err := attest.Review(agents, deployed)
	if err != nil {
		return "", err
	}
	return review.Admit(override)
}

// Main serves CloudFormation's events, for an app's agents folder and its tools' contracts.
func Main(agents, contracts fs.FS) {
	boot.Lambda(func(cfg aws.Config, log *slog.Logger) (boot.Handler[cfn.Event, string], error) {
		return Handler(agents, contracts, dynamodb.NewFromConfig(cfg), log), nil
	})
}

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
