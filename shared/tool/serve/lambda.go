//go:build !local

package serve

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"interlock/internal/aws/boot"
	"interlock/internal/aws/dynamo"
	"interlock/internal/aws/secret"
	"interlock/internal/state/decision"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

func host(wiring tool.Wiring) {
	boot.Lambda(func(cfg aws.Config, log *slog.Logger) (boot.Handler[contract.Request, contract.Response], error) {
		read, err := secret.Cached(secretsmanager.NewFromConfig(cfg))
		if err != nil {
			return nil, err
		}
		tools, err := tool.Wire(wiring, tool.Env{Getenv: os.Getenv, AWS: cfg, ReadSecret: func(ctx context.Context, name string) (string, error) {
			if arn := os.Getenv(name + "_ARN"); arn != "" {
				return read(ctx, arn)
			}
			return "", nil
		}})
		if err != nil {
			return nil, err
		}
		ports := tool.Config{Now: time.Now, Log: log}
		if ledger, decisions := os.Getenv("LEDGER_TABLE"), os.Getenv("DECISIONS_TABLE"); ledger != "" && decisions != "" {
			db := dynamodb.NewFromConfig(cfg)
			ports.Ledger, ports.Decisions = dynamo.New(db, ledger), decision.New(dynamo.New(db, decisions))
		}
		function, err := tool.NewFunction(ports, tools...)
		return function.Handle, err
	})
}
