// Package awsbackend is the backend of a stack, which the turn, api, chat and approve functions share.
package awsbackend

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"strconv"
	"strings"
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
	"interlock/internal/state/backend"
	"interlock/internal/state/compressed"
	"interlock/internal/state/store"
	"interlock/shared/contract"
)

// Required returns the environment variables that Open needs, and some more.
func Required(more ...string) []string {
	return append([]string{"RUNS_TABLE", "DECISIONS_TABLE", "CARDS_TABLE", "QUEUE_URL"}, more...)
}

// Open wires the tables, the queue and the state machine that the template names in a function's environment.
// It leaves out the attachments, so that a function which has no use for them does not link S3.
func Open(cfg aws.Config, getenv func(string) string, log *slog.Logger, contracts fs.FS) (backend.Backend, error) {
	db := dynamodb.NewFromConfig(cfg)
	b := backend.On(func(name string) store.Store {
		table := dynamo.New(db, getenv(strings.ToUpper(name)+"_TABLE"))
		if name == "runs" { // The others are small, and a tool in any language can read the decisions.
			return compressed.New(table)
		}
		return table
	}, time.Now, log)
	b.Queue = sqsqueue.New(sqs.NewFromConfig(cfg), sqsqueue.Config{URL: getenv("QUEUE_URL"), DeadLetterURL: getenv("DEAD_LETTER_QUEUE_URL")})
	b.Workflow = stepfunctions.New(sfn.NewFromConfig(cfg), getenv("STATE_MACHINE_ARN"), b.Cards)
	b.Metrics = boot.Metrics(log)
	var toolsErr, secretsErr, workersErr error
	b.Tools, toolsErr = contract.Open(contracts)
	b.Secrets, secretsErr = redact.ParseSecrets(getenv("SECRET_FINGERPRINTS"))
	b.Workers, workersErr = strconv.Atoi(cmp.Or(getenv("MAX_CONCURRENT_RUNS"), "0"))
	return b, errors.Join(toolsErr, secretsErr, workersErr)
}
