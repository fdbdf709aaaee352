// Package stripeclient sets up stripe-go for a tool, and reads its errors and amounts.
package stripeclient

import (
	"cmp"
	"context"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/rest"
	"interlock/shared/tool"
)

// Source returns a client that holds the current API key.
type Source func(context.Context) (*stripe.Client, error)

// New returns a Source for the API at STRIPE_API_BASE, or for Stripe itself if that is
// not set. Its clients never retry: that decision is the ledger's.
func New(env tool.Env, secrets ...string) Source {
	client := rest.Once()
	client.Transport = outages{client.Transport}
	config := &stripe.BackendConfig{
		MaxNetworkRetries: new(int64(0)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
		HTTPClient:        client,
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

// Paid is what a payment collected, which is less than its amount after a partial capture, and nothing until it succeeds.
func Paid(payment *stripe.PaymentIntent) int64 {
	if payment.Status == stripe.PaymentIntentStatusSucceeded {
		return cmp.Or(payment.AmountReceived, payment.Amount) // Only a mock leaves the first out.
	}
	return payment.AmountReceived
}
