package tool

import (
	"errors"
	"fmt"
	"time"

	"interlock/internal/base/oneshot"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Refuse says that nothing happened, and that trying again will not help.
func Refuse(category fault.Category, code, safeMessage, hint string) *contract.Error {
	return contract.Reject(category, code, safeMessage, hint).Error
}

// NotFound refuses a call on a resource that does not exist. Another tenant's is refused in the same words.
func NotFound() *contract.Error {
	return Refuse(fault.NotFound, "not_found", "there is no such resource", "Check the ID.")
}

// BadCredentials refuses a call because the downstream does not accept the tool's credentials.
func BadCredentials(system string) *contract.Error {
	return Refuse(fault.Infrastructure, "downstream_credentials", system+" refused the tool's credentials", operatorsJob)
}

const operatorsJob = "An operator must mend this."

// TryLater says that nothing happened, and that a later attempt may work.
func TryLater(code, safeMessage string) *contract.Error {
	return contract.Retry(fault.Infrastructure, code, safeMessage).Error
}

// Throttled is TryLater for a rate limit. The next request comes no sooner than wait, if that is under an hour.
func Throttled(system string, wait time.Duration) *contract.Error {
	later := TryLater("throttled", system+" asked for the request to be made later")
	later.RetryAfterMS = wait.Milliseconds()
	return later
}

// Unsent turns a failure to connect, to get through a proxy or to set up TLS into TryLater, and returns any
// other error as it is. It is sound only for a client that neither retries nor follows redirects.
func Unsent(err error) error {
	if oneshot.Unsent(err) {
		return TryLater("downstream_unreachable", "the downstream system could not be reached")
	}
	return err
}

// Unavailable says that the downstream answered with a failure of its own, such as a 503. A write may still have happened.
func Unavailable(system string, status int, wait time.Duration) *contract.Error {
	return inconclusive("downstream_unavailable", fmt.Sprintf("%s answered %d", system, status), wait)
}

// InProgress says that the downstream is busy with an earlier request, which may be an attempt at the same effect.
func InProgress(system string, wait time.Duration) *contract.Error {
	return inconclusive("in_progress", system+" is still working on an earlier request", wait)
}

// TooLarge says that the downstream's answer was not read to its end. A write may still have happened.
func TooLarge(system string, limit int) *contract.Error {
	return inconclusive(fault.CodeAnswerTooLarge, fmt.Sprintf("%s gave an answer of over %d bytes", system, limit), 0)
}

// Malformed says that the downstream's answer made no sense. A write may still have happened.
func Malformed(system string) *contract.Error {
	return inconclusive(fault.CodeAnswerMalformed, system+" gave an answer that could not be read", 0)
}

// Errored is for an error that may be a refusal, and may have come after the effect, as with MCP's isError.
// The write is not sent again. If it is then not found within its settle time, it is refused with this message.
func Errored(safeMessage string) *contract.Error {
	return inconclusive(fault.CodeDownstreamErrored, safeMessage, 0)
}

func inconclusive(code, safeMessage string, wait time.Duration) *contract.Error {
	return &contract.Error{
		Category: fault.Infrastructure, Code: code, RetryClass: contract.NeedsReconcile, SafeMessage: safeMessage, RetryAfterMS: wait.Milliseconds(),
	}
}

// MayFinishLater says that the downstream took the request and could complete it
// at any time, so that not finding it never counts as proof, whatever Effect.Settle says.
func MayFinishLater(code, safeMessage string) *contract.Error {
	return &contract.Error{Category: fault.Infrastructure, Code: code, RetryClass: contract.NeedsHuman, SafeMessage: safeMessage}
}

// Replayed is MayFinishLater for a downstream that will give the same answer to every resend under the key, so that none is made.
func Replayed(safeMessage string) *contract.Error { return MayFinishLater(codeReplayed, safeMessage) }

const codeReplayed = "key_reused"

// Beforehand wraps the error of a read that comes before an effect's first write, where any failure means that nothing happened.
func Beforehand(err error) error {
	if err == nil || provesNothingHappened(err) != nil {
		return err
	}
	return causeOf(err, contract.Retryable)
}

// Midway wraps the error of any step but an effect's first, where a refusal no longer means that nothing happened.
func Midway(err error) error {
	known, ok := errors.AsType[*contract.Error](err)
	if !ok || provesNothingHappened(err) == nil {
		return err
	}
	interrupted := *known
	interrupted.RetryClass = contract.NeedsReconcile
	return &interrupted
}

func provesNothingHappened(err error) *contract.Error {
	known, ok := errors.AsType[*contract.Error](err)
	if ok && (known.RetryClass == contract.Retryable || known.RetryClass == contract.NonRetryable) {
		return known
	}
	return nil
}
