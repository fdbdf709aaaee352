package openai

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"

	api "github.com/sashabaranov/go-openai"

	"interlock/internal/base/oneshot"
	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

var account = regexp.MustCompile(`\b(org-|proj_)[A-Za-z0-9]{8,}|arn:aws\S+|\b\d{12}\b`)

func fail(kind model.FailureKind, category fault.Category, code, format string, args ...any) *model.Failure {
	return &model.Failure{Kind: kind, Error: fault.New(category, code, format, args...)}
}

// classify names the cause, which a waiting run shows. A run waits through all but a Final failure.
// If no connection was wanted, the request was refused before it left this process.
func classify(err error, wantedConnection bool, secrets redact.Secrets) *model.Failure {
	public := func(text string) string { return account.ReplaceAllString(secrets.Text(text), "[account]") }
	// This comes first, since it can wrap an APIError that has no status.
	if plain, ok := errors.AsType[*api.RequestError](err); ok {
		return classifyAnswer(plain.HTTPStatusCode, public(string(plain.Body)))
	}
	if coded, ok := errors.AsType[*api.APIError](err); ok {
		if coded.Code == "insufficient_quota" { // It comes as a 429, but only paying ends it.
			return fail(model.Final, fault.Infrastructure, "model_access_denied", "the account has no credit: %.300s", public(coded.Message))
		}
		// A request that is over the whole of a minute's tokens also gets a 429, and waiting does not help it.
		if coded.Code == "context_length_exceeded" || strings.HasPrefix(coded.Message, "Request too large") {
			return model.Overflow()
		}
		return classifyAnswer(coded.HTTPStatusCode, public(coded.Message))
	}
	cause := public(err.Error())
	interrupted := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	switch {
	case errors.As(err, new(brokenStream)) && model.SaysOverflow(cause):
		return model.Overflow()
	case oneshot.WrongPeer(err), !wantedConnection && !interrupted:
		return fail(model.Final, fault.Usage, "model_not_configured", "the request cannot be sent: %.300s", cause)
	case oneshot.Unsent(err), !wantedConnection:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "the model's server cannot be reached: %.300s", cause)
	case errors.Is(err, context.DeadlineExceeded):
		return timedOut()
	default:
		return fail(model.Lost, fault.Infrastructure, "model_unavailable", "no readable answer from the model's server: %.300s", cause)
	}
}

func classifyAnswer(status int, message string) *model.Failure {
	cause := cmp.Or(message, http.StatusText(status))
	switch {
	case status == http.StatusTooManyRequests:
		return fail(model.Throttled, fault.Infrastructure, "model_throttled", "the model's server is throttling requests: %.300s", cause)
	case status == http.StatusRequestTimeout:
		return timedOut()
	case status == http.StatusRequestEntityTooLarge, model.SaysOverflow(message):
		return model.Overflow()
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "the model's server answered %d: %.300s", status, cause)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fail(model.Final, fault.Infrastructure, "model_access_denied", "the model's server answered %d; check OPENAI_API_KEY", status)
	case status == http.StatusNotFound:
		return fail(model.Final, fault.NotFound, "model_not_found", "there is no such model at that URL, which usually ends in /v1: %.300s", cause)
	default:
		return fail(model.Final, fault.Validation, "model_rejected_request", "the model's server refused the request: %.300s", cause)
	}
}

func timedOut() *model.Failure {
	return fail(model.Lost, fault.Infrastructure, fault.CodeModelTimeout, "the model did not answer in time")
}
