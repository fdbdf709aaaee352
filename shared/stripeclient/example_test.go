package stripeclient_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

// A tool makes one request under the call's idempotency key, and returns the error as Classify reads it.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Method, r.URL.Path, r.Header.Get("Idempotency-Key"))
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprint(w, `{"error": {"type": "invalid_request_error", "code": "charge_disputed", "message": "It is disputed."}}`)
	}))
	defer server.Close()
	settings := map[string]string{"STRIPE_API_BASE": server.URL}
	env := tool.Env{ // A tool's host gives it this.
		Getenv:     func(name string) string { return settings[name] },
		ReadSecret: func(context.Context, string) (string, error) { return "test-key", nil },
	}

	ctx, source := context.Background(), stripeclient.New(env, "STRIPE_API_KEY")
	client, err := source(ctx)
	if err != nil {
		panic(err)
	}
	refund := &stripe.RefundCreateParams{PaymentIntent: new("pi_1"), Amount: new(int64(1200))}
	refund.SetIdempotencyKey("key-1")
	_, err = client.V1Refunds.Create(ctx, refund)
	if known, ok := errors.AsType[*contract.Error](stripeclient.Classify(err)); ok {
		fmt.Println(known.RetryClass, known.SafeMessage)
	}
	// Output:
	// POST /v1/refunds key-1
	// NON_RETRYABLE Stripe refused the request (400): charge_disputed: It is disputed.
}

// A payment belongs to the tenant that its metadata names, or else to the one in STRIPE_TENANT.
func ExampleOwn() {
	settings := map[string]string{"STRIPE_TENANT": "acme"}
	env := tool.Env{Getenv: func(name string) string { return settings[name] }}
	call := tool.Call{Actor: actor.Actor{ID: "ada", Tenant: "acme"}}

	own := stripeclient.Own(env, call,
		&stripe.PaymentIntent{ID: "pi_1", Metadata: map[string]string{"interlock_tenant": "acme"}},
		&stripe.PaymentIntent{ID: "pi_2", Metadata: map[string]string{"interlock_tenant": "globex"}},
		&stripe.PaymentIntent{ID: "pi_3"},
	)
	for _, payment := range own {
		fmt.Println(payment.ID)
	}
	// Output:
	// pi_1
	// pi_3
}
