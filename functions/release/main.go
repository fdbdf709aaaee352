// Command release is the Lambda function behind the stack's release gate.
package main

import (
	"log/slog"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/release/resource"
	"interlock/shared/boot"
)

func main() {
	boot.Lambda(func(_ aws.Config, log *slog.Logger) (boot.Handler[cfn.Event, string], error) {
		return resource.Handler(agents.Files, functions.Contracts, log), nil
	})
}
