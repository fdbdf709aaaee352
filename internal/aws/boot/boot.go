// Package boot starts a Lambda function.
package boot

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"interlock/internal/base/metric"
)

// Handler handles one invocation.
type Handler[In, Out any] = func(context.Context, In) (Out, error)

// Metrics returns the sink for the stack's own namespace.
func Metrics(log *slog.Logger) metric.Sink {
	return metric.Sink{Log: log, Namespace: os.Getenv("METRICS_NAMESPACE")}
}

// Lambda checks that the named environment variables are set, calls wire once,
// and serves its handler. If start-up fails it logs why and exits.
func Lambda[In, Out any](wire func(aws.Config, *slog.Logger) (Handler[In, Out], error), required ...string) {
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	must := func(err error) {
		if err != nil {
			log.Error("cannot start", "error", err)
			os.Exit(1)
		}
	}
	for _, name := range required {
		if os.Getenv(name) == "" {
			must(fmt.Errorf("the environment variable %s is not set", name))
		}
	}
	cfg, err := config.LoadDefaultConfig(context.Background())
	must(err)
	handler, err := wire(cfg, log)
	must(err)
	lambda.Start(handler)
}
