package bedrock

import (
	"context"
	"errors"
	"net"
	"net/http"
	"regexp"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"interlock/shared/fault"
	"interlock/shared/model"
)

// Bedrock has one error type for every refused request, so only the message tells them apart.
var (
	tooLong      = regexp.MustCompile(`(?i)too long|tokens exceed|too many (input )?tokens|context (window|length|limit)`)
	unknownModel = regexp.MustCompile(`(?i)model identifier|inference profile|end of its life`)
)

func classify(err error) *model.Failure {
	fail := func(kind model.FailureKind, category fault.Category, code, format string, args ...any) *model.Failure {
		return &model.Failure{Kind: kind, Error: fault.New(category, code, format, args...)}
	}
	var status int
	response, sent := errors.AsType[*smithyhttp.ResponseError](err)
	if sent && response.Response != nil {
		status = response.HTTPStatusCode()
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		sent = false
	}
	var code, message string
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		code, message = api.ErrorCode(), api.ErrorMessage()
	}

	switch {
	case status == http.StatusTooManyRequests, code == "ThrottlingException", code == "ServiceQuotaExceededException":
		return fail(model.Throttled, fault.Infrastructure, "model_throttled", "Bedrock is throttling requests")
	case status == http.StatusRequestTimeout, errors.Is(err, context.DeadlineExceeded):
		return fail(model.Lost, fault.Infrastructure, "model_timeout", "the model did not answer in time")
	case !sent:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "the request could not be sent: %.300s", err)
	case status == http.StatusFailedDependency, status >= http.StatusInternalServerError:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "Bedrock answered %d %s", status, code)
	case status < http.StatusBadRequest:
		return fail(model.Lost, fault.Infrastructure, "model_unavailable", "no readable answer from Bedrock: %.300s", err)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		// The message would show callers the account and role.
		return fail(model.Final, fault.Infrastructure, "model_access_denied", "Bedrock answered %d %s; check credentials and model access", status, code)
	case status == http.StatusNotFound, unknownModel.MatchString(message):
		return fail(model.Final, fault.NotFound, "model_not_found", "Bedrock does not serve the model: %.300s", message)
	case tooLong.MatchString(message):
		return fail(model.Final, fault.Validation, "context_window_exceeded", "the prompt is too long for the model")
	default:
		return fail(model.Final, fault.Validation, "model_rejected_request", "Bedrock refused the request: %.300s", message)
	}
}
