// Package invoker calls tool functions through the Lambda API.
package invoker

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"interlock/functions/turn/worker"
	"interlock/internal/awscall"
)

// New returns an invoker for functions named prefix + folder. The SDK would send
// an Invoke up to three times, whether or not the first had run, so it gets one attempt.
func New(cfg aws.Config, prefix string) worker.Invoker {
	client := lambda.NewFromConfig(cfg, func(o *lambda.Options) {
		o.Retryer, o.RetryMaxAttempts, o.HTTPClient = aws.NopRetryer{}, 0, awscall.Pooled(o.HTTPClient)
	})
	return func(ctx context.Context, function string, payload []byte) ([]byte, error) {
		out, err := client.Invoke(ctx, &lambda.InvokeInput{FunctionName: new(prefix + function), Payload: payload})
		if err != nil {
			return nil, err
		}
		if out.FunctionError != nil { // It arrives as HTTP 200.
			return nil, fmt.Errorf("%s failed (%s); see its log", function, *out.FunctionError)
		}
		return out.Payload, nil
	}
}
