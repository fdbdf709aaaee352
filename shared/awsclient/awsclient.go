// Package awsclient sets up an AWS client for a tool, and reads its errors.
package awsclient

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

// Once returns a configuration whose clients make one attempt. The SDK's three take no account of what a request does.
func Once(cfg aws.Config) aws.Config {
	cfg = cfg.Copy()
	cfg.Retryer, cfg.RetryMaxAttempts = func() aws.Retryer { return aws.NopRetryer{} }, 0
	return cfg
}

// Ready refuses a call that has no region or no credentials. The SDK's own error would not prove that nothing was sent.
func Ready(ctx context.Context, cfg aws.Config) error {
	if cfg.Region == "" || cfg.Credentials == nil {
		return tool.Refuse(fault.Infrastructure, "not_configured", "the tool has no AWS region or no AWS credentials", "")
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return tool.TryLater("credentials_unavailable", "the tool could not get its AWS credentials")
	}
	return nil
}

// Status is the HTTP status behind an error, or zero.
func Status(err error) int {
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return answer.HTTPStatusCode()
	}
	return 0
}

// Classify turns a service's error into what it proves. One that proves nothing is returned as it is.
func Classify(service string, err error) error {
	answer, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || answer.HTTPStatusCode() < http.StatusBadRequest {
		return tool.Unsent(err)
	}
	coded, hasCode := errors.AsType[smithy.APIError](err)
	switch {
	case hasCode && slices.Contains([]string{"SlowDown", "Throttling", "ThrottlingException", "LimitExceededException", "ConditionalRequestConflict"}, coded.ErrorCode()):
		return tool.Throttled(service, 0)
	case hasCode && answer.HTTPStatusCode() == http.StatusBadRequest:
		return tool.Refuse(fault.Conflict, "downstream_refused", service+" refused the request ("+coded.ErrorCode()+")", "")
	default:
		return rest.Classify(service, answer.Response.Response)
	}
}
