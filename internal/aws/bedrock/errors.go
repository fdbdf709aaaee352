package bedrock

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"interlock/internal/aws/awscall"
	"interlock/internal/base/oneshot"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

// Bedrock has one error type for every refused request, so only the message tells them apart.
var unknownModel = regexp.MustCompile(`(?i)model identifier|inference profile|end of its life`)

// pastGuardrailQuota can come as throttling, though no wait would help.
var pastGuardrailQuota = regexp.MustCompile(`(?i)text size[^.]*exceeds the maximum`)

func fail(kind model.FailureKind, category fault.Category, code, format string, args ...any) *model.Failure {
	return &model.Failure{Kind: kind, Error: fault.New(category, code, format, args...)}
}

// classify names the cause, which a waiting run shows. A run waits through all but a Final failure.
func classify(err error) *model.Failure {
	cause := awscall.Anonymous(err.Error())
	credentials, unsigned := errors.AsType[credentialsError](err)
	response, sent := errors.AsType[*smithyhttp.ResponseError](err)
	interrupted := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	switch {
	case unsigned && credentials.mayPass():
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "the source of AWS credentials is not answering")
	case unsigned:
		return fail(model.Final, fault.Infrastructure, "model_access_denied", "there are no AWS credentials: %.300s", awscall.Anonymous(credentials.Error()))
	case oneshot.WrongPeer(err), !sent && !interrupted:
		return fail(model.Final, fault.Usage, "model_not_configured", "the request cannot be sent: %.300s", cause)
	case oneshot.Unsent(err), !sent:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "the request could not be sent: %.300s", cause)
	case response.HTTPStatusCode() >= http.StatusBadRequest:
		return classifyAnswer(response.HTTPStatusCode(), err)
	case errors.Is(err, context.DeadlineExceeded):
		return timedOut()
	default:
		return fail(model.Lost, fault.Infrastructure, "model_unavailable", "no readable answer from Bedrock: %.300s", cause)
	}
}

func classifyAnswer(status int, err error) *model.Failure {
	var code, message string
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		code, message = api.ErrorCode(), awscall.Anonymous(api.ErrorMessage())
	}
	if failure := obstacleIn(code + " " + message); failure != nil && (status == http.StatusForbidden || status == http.StatusNotFound) {
		return failure
	}
	cause := cmp.Or(message, code, http.StatusText(status))
	switch {
	case pastGuardrailQuota.MatchString(message):
		return model.Overflow()
	case status == http.StatusTooManyRequests, code == "ThrottlingException", code == "ServiceQuotaExceededException":
		return fail(model.Throttled, fault.Infrastructure, "model_throttled", "Bedrock is throttling requests: %.300s", cause)
	case status == http.StatusRequestTimeout:
		return timedOut()
	case status == http.StatusRequestEntityTooLarge, model.SaysOverflow(message):
		return model.Overflow()
	case status == http.StatusFailedDependency, status >= http.StatusInternalServerError:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "Bedrock answered %d %.60s: %.300s", status, code, cause)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		// The message of a bad signature can quote the session token.
		return fail(model.Final, fault.Infrastructure, "model_access_denied", "Bedrock answered %d %.60s; check credentials and model access", status, code)
	case status == http.StatusNotFound, unknownModel.MatchString(message):
		return fail(model.Final, fault.NotFound, "model_not_found", "Bedrock does not serve the model: %.300s", cause)
	default:
		return fail(model.Final, fault.Validation, "model_rejected_request", "Bedrock refused the request: %.300s", cause)
	}
}

func timedOut() *model.Failure {
	return fail(model.Lost, fault.Infrastructure, fault.CodeModelTimeout, "the model did not answer in time")
}

// brokeItsCall reports whether an error is Nova's way to give a malformed call. The same prompt would get it again, so it is no outage.
func brokeItsCall(err error) bool {
	api, ok := errors.AsType[smithy.APIError](err)
	return ok && strings.Contains(api.ErrorMessage(), "invalid sequence as part of ToolUse")
}

// markedCredentials sets a provider's errors apart, since an answer from STS or SSO would pass for Bedrock's.
type markedCredentials struct{ provider aws.CredentialsProvider }

func (m markedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := m.provider.Retrieve(ctx)
	if err != nil {
		return credentials, credentialsError{err}
	}
	return credentials, nil
}

type credentialsError struct{ error }

// mayPass is true if a source of credentials is configured, and is only slow or down.
func (e credentialsError) mayPass() bool {
	if strings.Contains(e.Error(), "no EC2 IMDS role found") { // The SDK's last resort, when nothing is configured.
		return false
	}
	if exhausted, ok := errors.AsType[*retry.MaxAttemptsError](e.error); ok {
		e.error = exhausted.Err
	}
	return errors.Is(e.error, context.DeadlineExceeded) || errors.Is(e.error, context.Canceled) ||
		retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(e.error).Bool()
}
