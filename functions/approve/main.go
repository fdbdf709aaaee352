// Command approve is the Lambda function that shows approvals to people, and takes their answers from Slack.
package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/approve/notifier"
	"interlock/functions/approve/slackapp"
	"interlock/shared/boot"
	"interlock/shared/card"
	"interlock/shared/contract"
	"interlock/shared/decision"
	"interlock/shared/desk"
	"interlock/shared/journal"
	"interlock/shared/queue/sqsqueue"
	"interlock/shared/secret"
	"interlock/shared/store/dynamo"
	"interlock/shared/workflow/stepfunctions"
)

func main() { boot.Lambda(wire, "RUNS_TABLE", "DECISIONS_TABLE", "CARDS_TABLE", "QUEUE_URL") }

func wire(cfg aws.Config, log *slog.Logger) (boot.Handler[notifier.Event, notifier.Response], error) {
	tools, err := contract.Load(functions.Contracts)
	if err != nil {
		return nil, err
	}
	db := dynamodb.NewFromConfig(cfg)
	cards := card.New(dynamo.New(db, os.Getenv("CARDS_TABLE")))
	n := notifier.Notifier{Desk: desk.Desk{
		Tools:     tools,
		Journal:   journal.New(dynamo.New(db, os.Getenv("RUNS_TABLE"))),
		Decisions: decision.New(dynamo.New(db, os.Getenv("DECISIONS_TABLE"))),
		Cards:     cards,
		Workflow:  stepfunctions.New(sfn.NewFromConfig(cfg), "", cards),
		Queue:     sqsqueue.New(sqs.NewFromConfig(cfg), sqsqueue.Config{URL: os.Getenv("QUEUE_URL")}),
		Now:       time.Now,
		Log:       log,
		Metrics:   boot.Metrics(log),
	}}
	if arn := os.Getenv("SLACK_SECRET_ARN"); arn != "" {
		n.Slack, err = wireSlack(cfg, arn, n.Desk)
	}
	return n.Handle, err
}

func wireSlack(cfg aws.Config, arn string, d desk.Desk) (*slackapp.App, error) {
	settings, err := slackapp.Load(agents.Files)
	if err != nil {
		return nil, err
	}
	if settings == nil {
		return nil, errors.New("SlackSecretArn is set, but this build has no agents/slack.yaml")
	}
	stored, err := secret.Cached(secretsmanager.NewFromConfig(cfg))
	return &slackapp.App{Desk: d, Settings: settings, URL: os.Getenv("SLACK_API_BASE"), Credentials: func(ctx context.Context) (slackapp.Credentials, error) {
		text, err := stored(ctx, arn)
		if err != nil {
			return slackapp.Credentials{}, err
		}
		return slackapp.ParseCredentials(text)
	}}, err
}
