// Command release is the Lambda function behind the stack's release gate, and its check for earlier ledgers.
package main

import (
	"log/slog"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/release/resource"
	"interlock/internal/aws/boot"
)

func main() {
	boot.Lambda(func(cfg aws.Config, log *slog.Logger) (boot.Handler[cfn.Event, string], error) {
		return resource.Handler(agents.Files, functions.Contracts, dynamodb.NewFromConfig(cfg), log), nil
	})
}
