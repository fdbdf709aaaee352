// Package stripeclient sets up stripe-go for a tool, and reads its errors and amounts.
package stripeclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

// Source returns a client that holds the current API key.
type Source func(context.Context) (*stripe.Client, error)

// New returns a Source for the API at STRIPE_API_BASE, or for Stripe itself if that is
// not set. Its clients never retry: that decision is the ledger's.
func New(env tool.Env, secrets ...string) Source {
	config := &stripe.BackendConfig{
		MaxNetworkRetries: new(int64(0)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
		HTTPClient:        rest.Once(),
	}
	if baseURL := env.Getenv("STRIPE_API_BASE"); baseURL != "" {
		config.URL = new(strings.TrimSuffix(baseURL, "/"))
	}
	backends, apiKey := &stripe.Backends{API: stripe.GetBackendWithConfig(stripe.APIBackend, config)}, env.Secret(secrets...)
	return func(ctx context.Context) (*stripe.Client, error) {
		key, err := apiKey(ctx)
		if err != nil {
			return nil, err
		}
		return stripe.NewClient(key, stripe.WithBackends(backends)), nil
	}
}

// TenantOf returns the tenant that a payment is marked with. One with no mark is any caller's.
func TenantOf(payment *stripe.PaymentIntent, call tool.Call) string {
	return cmp.Or(payment.Metadata["interlock_tenant"], call.Actor.Tenant)
}

// Classify turns an answer from Stripe into what it proves. An error that proves
// nothing is returned as it is. Stripe's own messages stay out: they can quote the key.
func Classify(err error) error {
	answer, ok := errors.AsType[*stripe.Error](err)
	if !ok {
		return tool.Unsent(err)
	}
	switch status := answer.HTTPStatusCode; {
	case status == http.StatusInternalServerError, answer.Type == stripe.ErrorTypeIdempotency && status != http.StatusConflict:
		// Either way Stripe began work under this key, and may yet complete it.
		return tool.MayFinishLater("stripe_error", "Stripe failed while handling the request")
	case status == http.StatusConflict, status == http.StatusRequestTimeout, status > http.StatusInternalServerError:
		return err
	case status == http.StatusTooManyRequests, shouldRetry(answer):
		return tool.Throttled("Stripe", 0)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return tool.BadCredentials("Stripe")
	case answer.Code == stripe.ErrorCodeResourceMissing, status == http.StatusNotFound:
		return tool.NotFound()
	default:
		return tool.Refuse(fault.Conflict, "stripe_refused", fmt.Sprintf("Stripe refused the request (%d %s)", status, answer.Code), "")
	}
}

func shouldRetry(answer *stripe.Error) bool {
	return answer.LastResponse != nil && answer.LastResponse.Header.Get("Stripe-Should-Retry") == "true"
}
