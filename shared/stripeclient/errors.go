package stripeclient

import (
	"errors"
	"net/http"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

const system = "Stripe"

// outages reports the failures that a proxy can give too, since stripe-go loses the status of an answer that is not Stripe's JSON.
type outages struct{ http.RoundTripper }

func (o outages) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := o.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	status := response.StatusCode
	if status != http.StatusTooManyRequests && status < http.StatusInternalServerError {
		return response, nil
	}
	defer response.Body.Close()
	if status == http.StatusInternalServerError && request.Method == http.MethodPost {
		return nil, begun(response)
	}
	return nil, rest.ClassifyWithReason(system, response, "")
}

// begun is for an answer which shows that Stripe began work under the key, and may yet complete it.
func begun(response *http.Response) *contract.Error {
	if response.Header.Get("Idempotent-Replayed") == "true" {
		return tool.Replayed("Stripe failed while handling an earlier request under the same key")
	}
	return tool.MayFinishLater("stripe_error", "Stripe failed while handling the request")
}

// Classify turns an answer from Stripe into what it proves. An error that proves nothing is returned as it is.
func Classify(err error) error {
	if known, ok := errors.AsType[*contract.Error](err); ok {
		return known
	}
	answer, ok := errors.AsType[*stripe.Error](err)
	if !ok {
		return tool.Unsent(err)
	}
	response := &http.Response{StatusCode: answer.HTTPStatusCode}
	if answer.LastResponse != nil {
		response.Header = answer.LastResponse.Header
	}
	status, wait := response.StatusCode, rest.RetryAfter(response)
	shouldRetry, aboutTheKey := response.Header.Get("Stripe-Should-Retry") == "true", answer.Type == stripe.ErrorTypeIdempotency
	switch {
	case status == http.StatusConflict && (aboutTheKey || shouldRetry):
		return tool.InProgress(system, wait)
	case aboutTheKey:
		return tool.Replayed("Stripe has taken another request under the same key")
	case status == http.StatusInternalServerError:
		return begun(response)
	case status == http.StatusRequestTimeout, status > http.StatusInternalServerError:
		return tool.Unavailable(system, status, wait)
	case shouldRetry:
		return tool.Throttled(system, wait)
	case status == http.StatusForbidden: // Stripe's is always about the key, which its message quotes in part.
		return tool.BadCredentials(system)
	case answer.Code == stripe.ErrorCodeResourceMissing:
		return tool.NotFound()
	}
	err = rest.ClassifyWithReason(system, response, strings.TrimPrefix(string(answer.Code)+": "+answer.Msg, ": "))
	if known, ok := errors.AsType[*contract.Error](err); ok && known.Code == fault.CodeDownstreamRefused {
		known.Code = "stripe_refused"
	}
	return err
}
