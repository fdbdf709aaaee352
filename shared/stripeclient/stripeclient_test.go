package stripeclient_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

func TestF32WhatAnAnswerProves(t *testing.T) {
	t.Parallel()
	const key = "rk_test_" + "0123456789abcdefghijklmn"
	failure := func(kind, code, message string) string {
		return fmt.Sprintf(`{"error":{"type":%q,"code":%q,"message":%q}}`, kind, code, message)
	}
	const invalid = "invalid_request_error"
	for _, c := range []struct {
		method, wait string
		status       int
		body, want   string
	}{
		{"POST", "", 400, failure(invalid, "charge_disputed", "It has been charged back, "+key), "NON_RETRYABLE stripe_refused 0 Stripe refused the request (400): charge_disputed: It has been charged back"},
		{"POST", "", 409, failure(invalid, "", "The account is closed"), "NON_RETRYABLE stripe_refused 0 Stripe refused the request (409): The account is closed"},
		{"POST", "", 409, failure("idempotency_error", "", "Wait"), "RECONCILE in_progress"},
		{"POST", "", 409, failure(invalid, "idempotency_key_in_use", "Wait"), "RECONCILE in_progress"},
		{"POST", "", 400, failure("idempotency_error", "", "Other parameters"), "HUMAN"},
		{"POST", "", 403, failure(invalid, "", "rk_****tool may not"), "NON_RETRYABLE downstream_credentials"},
		{"POST", "3", 429, failure(invalid, "rate_limit", ""), "RETRYABLE throttled 3000"},
		{"POST", "3", 429, "Slow down", "RETRYABLE throttled 3000"},
		{"POST", "", 500, failure("api_error", "", ""), "HUMAN"},
		{"GET", "", 500, failure("api_error", "", ""), "RECONCILE downstream_unavailable 0 Stripe answered 500"},
		{"POST", "3", 503, failure("api_error", "", ""), "RECONCILE downstream_unavailable 3000 Stripe answered 503"},
		{"POST", "", 502, "<html>", "RECONCILE downstream_unavailable 0 Stripe answered 502"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.wait)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		env := tool.Env{Getenv: func(string) string { return server.URL }, ReadSecret: func(context.Context, string) (string, error) { return key, nil }}
		client, err := stripeclient.New(env, "KEY")(t.Context())
		testkit.Must(t, err)
		if c.method == http.MethodGet {
			_, err = client.V1Refunds.Retrieve(t.Context(), "re_1", nil)
		} else {
			_, err = client.V1Refunds.Create(t.Context(), nil)
		}
		server.Close()
		var got string
		if known, ok := errors.AsType[*contract.Error](stripeclient.Classify(err)); ok {
			got = fmt.Sprint(known.RetryClass, " ", known.Code, " ", known.RetryAfterMS, " ", known.SafeMessage)
		}
		if !strings.HasPrefix(got, c.want) || strings.Contains(got, "rk_") {
			t.Errorf("%s %d %s gave %q, want %s", c.method, c.status, c.body, got, c.want)
		}
	}
}
