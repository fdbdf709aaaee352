// Package awsclient sets up an AWS client for a tool, and reads its errors.
package awsclient

import (
	"context"
	"errors"
	"net/http"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"interlock/internal/aws/awscall"
	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

var (
	busy = regexp.MustCompile(`Throttl|^(SlowDown|TooManyRequests|(Request|Bandwidth)?LimitExceeded|ProvisionedThroughputExceeded|PriorRequestNotComplete|` +
		`ConditionalRequestConflict|OperationAborted|ConcurrentModification|TransactionConflict)`)
	// The messages of these stay out, since they can quote a role or a session token.
	unauthorized = regexp.MustCompile(`AccessDenied|Authoriz|Unauthorized|Authentication|Signature|Forbidden|AccessKey|` +
		`^(ExpiredToken|InvalidToken|InvalidClientTokenId|UnrecognizedClient|RequestExpired|RequestTimeTooSkewed)`)
)

// Once returns a configuration whose clients make one attempt, on a connection of its own.
// The SDK's three attempts take no account of what a request does.
func Once(cfg aws.Config) aws.Config {
	cfg = cfg.Copy()
	cfg.Retryer, cfg.RetryMaxAttempts = func() aws.Retryer { return aws.NopRetryer{} }, 0
	cfg.HTTPClient = awscall.Unpooled(cfg.HTTPClient)
	return cfg
}

// Ready refuses a call that has no region or no credentials. The SDK's own error would not prove that nothing was sent.
func Ready(ctx context.Context, cfg aws.Config) error {
	if cfg.Region == "" || cfg.Credentials == nil {
		return tool.Refuse(fault.Infrastructure, fault.CodeNotConfigured, "the tool has no AWS region or no AWS credentials", "")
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
	response := answer.Response.Response
	coded, hasCode := errors.AsType[smithy.APIError](err)
	switch {
	case !hasCode:
		return rest.ClassifyWithReason(service, response, "")
	case busy.MatchString(coded.ErrorCode()):
		return tool.Throttled(service, rest.RetryAfter(response))
	case response.StatusCode < http.StatusInternalServerError && unauthorized.MatchString(coded.ErrorCode()):
		return tool.BadCredentials(service)
	default:
		return rest.ClassifyWithReason(service, response, coded.ErrorCode()+": "+awscall.Anonymous(coded.ErrorMessage()))
	}
}
