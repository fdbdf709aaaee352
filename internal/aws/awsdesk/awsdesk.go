// Package awsdesk is the desk on AWS, which the api and approve functions share.
package awsdesk

import (
	"log/slog"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/internal/aws/boot"
	"interlock/internal/aws/dynamo"
	"interlock/internal/aws/sqsqueue"
	"interlock/internal/aws/stepfunctions"
	"interlock/internal/base/redact"
	"interlock/internal/state/card"
	"interlock/internal/state/decision"
	"interlock/internal/state/desk"
	"interlock/internal/state/journal"
	"interlock/shared/contract"
)

// New wires the desk to the tables and the queue that the template names in a function's environment.
func New(cfg aws.Config, getenv func(string) string, tools contract.Catalog, log *slog.Logger) (desk.Desk, error) {
	secrets, err := redact.ParseSecrets(getenv("SECRET_FINGERPRINTS"))
	db := dynamodb.NewFromConfig(cfg)
	cards := card.New(dynamo.New(db, getenv("CARDS_TABLE")))
	return desk.Desk{
		Tools:     tools,
		Secrets:   secrets,
		Journal:   journal.New(dynamo.New(db, getenv("RUNS_TABLE"))),
		Decisions: decision.New(dynamo.New(db, getenv("DECISIONS_TABLE"))),
		Cards:     cards,
		Workflow:  stepfunctions.New(sfn.NewFromConfig(cfg), "", cards),
		Queue:     sqsqueue.New(sqs.NewFromConfig(cfg), sqsqueue.Config{URL: getenv("QUEUE_URL")}),
		Now:       time.Now,
		Log:       log,
		Metrics:   boot.Metrics(log),
	}, err
}
