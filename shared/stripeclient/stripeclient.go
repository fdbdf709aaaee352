// Package stripeclient sets up stripe-go for a tool, and reads its errors.
package stripeclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/fault"
	"interlock/shared/tool"
)

// Source returns a client that holds the current API key.
type Source func(context.Context) (*stripe.Client, error)

// New returns a Source for the API at baseURL, or for Stripe itself if that is
// empty. Its clients never retry: that decision is the ledger's.
func New(baseURL string, apiKey func(context.Context) (string, error)) Source {
	config := &stripe.BackendConfig{
		MaxNetworkRetries: new(int64(0)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
		// net/http would silently resend a request with an Idempotency-Key when a reused connection breaks.
		HTTPClient: &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}},
	}
	if baseURL != "" {
		config.URL = new(strings.TrimSuffix(baseURL, "/"))
	}
	backends := &stripe.Backends{API: stripe.GetBackendWithConfig(stripe.APIBackend, config)}
	return func(ctx context.Context) (*stripe.Client, error) {
		key, err := apiKey(ctx)
		if err != nil || key == "" {
			return nil, tool.TryLater("stripe_key_unavailable", "the tool could not read its Stripe key")
		}
		return stripe.NewClient(key, stripe.WithBackends(backends)), nil
	}
}

// Classify turns an answer from Stripe into what it proves. An error that proves
// nothing is returned as it is. Stripe's own messages stay out: they can quote the key.
func Classify(err error) error {
	answer, ok := errors.AsType[*stripe.Error](err)
	if !ok {
		return err
	}
	switch status := answer.HTTPStatusCode; {
	case status == http.StatusInternalServerError, answer.Type == stripe.ErrorTypeIdempotency && status != http.StatusConflict:
		// Either way Stripe began work under this key, and may yet complete it.
		return tool.MayFinishLater("stripe_error", "Stripe failed while handling the request")
	case status == http.StatusConflict, status == http.StatusRequestTimeout, status > http.StatusInternalServerError:
		return err
	case status == http.StatusTooManyRequests, shouldRetry(answer):
		return tool.TryLater("stripe_busy", "Stripe asked for the request to be made later")
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return tool.Refuse(fault.Infrastructure, "stripe_credentials", "Stripe refused the tool's key", "An operator must mend this.")
	case answer.Code == stripe.ErrorCodeResourceMissing, status == http.StatusNotFound:
		return tool.Refuse(fault.NotFound, "not_found", "Stripe has no such payment or customer", "Check the ID.")
	default:
		return tool.Refuse(fault.Conflict, "stripe_refused", fmt.Sprintf("Stripe refused the request (%d %s)", status, answer.Code), "")
	}
}

func shouldRetry(answer *stripe.Error) bool {
	return answer.LastResponse != nil && answer.LastResponse.Header.Get("Stripe-Should-Retry") == "true"
}
