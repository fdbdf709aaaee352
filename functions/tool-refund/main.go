// Command tool-refund is the Lambda function behind refund_payment.
package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"interlock/functions/tool-refund/refund"
	"interlock/shared/boot"
	"interlock/shared/contract"
	"interlock/shared/decision"
	"interlock/shared/secret"
	"interlock/shared/store/dynamo"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

func main() { boot.Lambda(wire, "LEDGER_TABLE", "DECISIONS_TABLE", "STRIPE_SECRET_ARN") }

func wire(cfg aws.Config, log *slog.Logger) (boot.Handler[contract.Request, contract.Response], error) {
	key, err := secret.Cached(secretsmanager.NewFromConfig(cfg), os.Getenv("STRIPE_SECRET_ARN"))
	if err != nil {
		return nil, err
	}
	db := dynamodb.NewFromConfig(cfg)
	function, err := tool.NewFunction(tool.Config{
		Ledger:    dynamo.New(db, os.Getenv("LEDGER_TABLE")),
		Decisions: decision.New(dynamo.New(db, os.Getenv("DECISIONS_TABLE"))),
		Now:       time.Now,
		Log:       log,
	}, refund.Tool(stripeclient.New(os.Getenv("STRIPE_API_BASE"), key)))
	return function.Handle, err
}
