// Package invoker calls tool functions through the Lambda API.
package invoker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"interlock/functions/turn/worker"
	"interlock/internal/aws/awscall"
	"interlock/internal/base/oneshot"
	"interlock/shared/contract"
)

// notStarted matches the 5xx errors by which Lambda says that it could not set up the function's network, key or runtime.
var notStarted = regexp.MustCompile(`^(EC2|ENI|KMS|Subnet|InvalidSubnet|InvalidSecurityGroup|InvalidRuntime|InvalidZipFile|ResourceNotReady)`)

// New returns an invoker for functions named prefix + folder. The SDK would send
// an Invoke up to three times, whether or not the first had run, so it gets one attempt.
func New(cfg aws.Config, prefix string) worker.Invoker {
	client := lambda.NewFromConfig(cfg, func(o *lambda.Options) {
		o.Retryer, o.RetryMaxAttempts, o.HTTPClient = aws.NopRetryer{}, 0, awscall.Pooled(o.HTTPClient)
	})
	return func(ctx context.Context, function string, payload []byte) ([]byte, error) {
		out, err := client.Invoke(ctx, &lambda.InvokeInput{FunctionName: new(prefix + function), Payload: payload})
		if err != nil && didNotRun(err) {
			return nil, fmt.Errorf("%w: %w", contract.ErrThrottled, err)
		}
		if err != nil {
			return nil, err
		}
		if out.FunctionError != nil { // It arrives as HTTP 200.
			return nil, fmt.Errorf("%s failed (%s); see its log", function, *out.FunctionError)
		}
		return out.Payload, nil
	}
}

// didNotRun reports whether an error proves that the function did not start, for a cause that waiting or an operator can end.
func didNotRun(err error) bool {
	response, sent := errors.AsType[*smithyhttp.ResponseError](err)
	if !sent || oneshot.Unsent(err) {
		return true
	}
	switch response.HTTPStatusCode() {
	case http.StatusTooManyRequests, http.StatusConflict, http.StatusForbidden, http.StatusNotFound:
		return true
	default:
		coded, ok := errors.AsType[smithy.APIError](err)
		return ok && notStarted.MatchString(coded.ErrorCode())
	}
}
