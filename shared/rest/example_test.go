package rest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"interlock/shared/contract"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

// A tool's Execute posts once, under the call's idempotency key.
func ExamplePost() {
	accounts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Method, r.RequestURI, r.Header.Get("Idempotency-Key"), r.Header.Get("Authorization"))
		_, _ = fmt.Fprint(w, `{"id": "cr_1"}`)
	}))
	defer accounts.Close()
	env := tool.Env{ // A tool's host gives it this.
		Getenv:     func(string) string { return accounts.URL },
		ReadSecret: func(context.Context, string) (string, error) { return "token", nil },
	}

	type credit struct {
		ID string `json:"id"`
	}
	api := rest.New(env, "ACCOUNTS_API_BASE", "ACCOUNTS_API_KEY")
	made, err := rest.Post[credit](context.Background(), api, "key-1", map[string]int{"points": 100}, "/accounts/%s/credits", "eu/42")
	fmt.Println(made.ID, err)
	// Output:
	// POST /accounts/eu%2F42/credits key-1 Bearer token
	// cr_1 <nil>
}

// An API that takes its key in a header, and forms.
func ExampleNewWith() {
	billing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Header.Get("X-Api-Key"), r.PostFormValue("memo"))
		w.WriteHeader(http.StatusNoContent)
	}))
	defer billing.Close()
	env := tool.Env{ // A tool's host gives it this.
		Getenv:     func(string) string { return billing.URL },
		ReadSecret: func(context.Context, string) (string, error) { return "secret", nil },
	}

	api := rest.NewWith(env, "BILLING_API_BASE", rest.HeaderKey(env, "X-Api-Key", "BILLING_API_KEY"))
	_, err := rest.Post[struct{}](context.Background(), api, "key-1", rest.Form{"memo": {"Late & wet"}}, "/credits")
	fmt.Println(err)
	// Output:
	// secret Late & wet
	// <nil>
}

// A tool's Reconcile looks for the effect under the key that Execute sent.
func ExampleFind() {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /credits/key-1", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"id": "cr_1"}`)
	})
	accounts := httptest.NewServer(routes)
	defer accounts.Close()
	env := tool.Env{ // A tool's host gives it this.
		Getenv:     func(string) string { return accounts.URL },
		ReadSecret: func(context.Context, string) (string, error) { return "token", nil },
	}

	type credit struct {
		ID string `json:"id"`
	}
	api := rest.New(env, "ACCOUNTS_API_BASE", "ACCOUNTS_API_KEY")
	for _, key := range []string{"key-1", "key-2"} {
		found, err := rest.Find[credit](context.Background(), api, "/credits/%s", key)
		fmt.Println(key, found.Happened, err)
	}
	// Output:
	// key-1 &{cr_1} <nil>
	// key-2 <nil> <nil>
}

// With a client of your own, Classify says what an answer proves. After a 503, a write may still have happened.
func ExampleClassify() {
	for _, status := range []int{http.StatusUnprocessableEntity, http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		err := rest.Classify("the accounts API", &http.Response{StatusCode: status})
		if known, ok := errors.AsType[*contract.Error](err); ok {
			fmt.Println(status, known.Code, known.RetryClass)
		}
	}
	// Output:
	// 422 downstream_refused NON_RETRYABLE
	// 429 throttled RETRYABLE
	// 503 downstream_unavailable RECONCILE
}
