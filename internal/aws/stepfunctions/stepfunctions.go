// Package stepfunctions is the workflow on AWS: one execution of
// statemachine/approval.asl.json for each approval.
package stepfunctions

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/smithy-go"

	"interlock/internal/state/card"
	"interlock/internal/state/workflow"
)

const callTimeout = 5 * time.Second

type machine struct {
	client *sfn.Client
	arn    string
	cards  *card.Table
}

// New returns the workflow. Only Start needs the state machine's ARN.
func New(client *sfn.Client, arn string, cards *card.Table) workflow.Workflow {
	return machine{client: client, arn: arn, cards: cards}
}

// Start names the execution after the approval, and gives it the same input every time.
func (m machine) Start(ctx context.Context, ref workflow.Ref) error {
	input, err := json.Marshal(map[string]workflow.Ref{"approval": ref})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err = m.client.StartExecution(ctx, &sfn.StartExecutionInput{StateMachineArn: &m.arn, Name: &ref.ApprovalID, Input: new(string(input))})
	if codeOf(err) == "ExecutionAlreadyExists" {
		return nil
	}
	return err
}

// Nudge answers the task token. With none, or a spent one, there is nothing to do:
// the execution stores each token before it looks for a change.
func (m machine) Nudge(ctx context.Context, ref workflow.Ref) error {
	token, err := m.cards.Token(ctx, ref.ApprovalID)
	if err != nil || token == "" {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err = m.client.SendTaskSuccess(ctx, &sfn.SendTaskSuccessInput{TaskToken: &token, Output: new("{}")})
	switch code := codeOf(err); code {
	case "TaskTimedOut", "TaskDoesNotExist", "InvalidToken":
		return nil
	case "":
		return err
	default:
		return errors.New("SendTaskSuccess failed: " + code) // The message could quote the token.
	}
}

func codeOf(err error) string {
	if refused, ok := errors.AsType[smithy.APIError](err); ok {
		return refused.ErrorCode()
	}
	return ""
}
