package rest_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"interlock/shared/contract"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

func serve(t *testing.T, handle http.HandlerFunc) (rest.API, *httptest.Server) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	env := tool.Env{Getenv: func(string) string { return server.URL + "/v1/" }, ReadSecret: func(context.Context, string) (string, error) { return "token", nil }}
	return rest.New(env, "BASE", "KEY"), server
}

// proves is empty for an error that proves nothing.
func proves(err error) string {
	if known, ok := errors.AsType[*contract.Error](err); ok {
		return string(known.RetryClass) + " " + known.Code + " " + strconv.FormatInt(known.RetryAfterMS, 10)
	}
	return ""
}

func TestWhatAnAnswerProves(t *testing.T) {
	for status, want := range map[int]string{
		200: "RECONCILE answer_malformed 0", 202: "HUMAN accepted 0", 303: "", 307: "", 409: "RECONCILE in_progress 7000",
		408: "RECONCILE downstream_unavailable 7000", 500: "RECONCILE downstream_unavailable 7000", 503: "RECONCILE downstream_unavailable 7000",
		400: "NON_RETRYABLE downstream_refused 0", 401: "NON_RETRYABLE downstream_credentials 0", 404: "NON_RETRYABLE not_found 0", 429: "RETRYABLE throttled 7000",
	} {
		requests := 0
		api, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			requests++
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", "7")
			http.Error(w, "not JSON", status)
		})
		if _, err := rest.Post[int](t.Context(), api, "key", 1, "/things"); err == nil || proves(err) != want || requests != 1 {
			t.Errorf("%d: got %v (%q) from %d requests, want %q", status, err, proves(err), requests, want)
		}
	}
}

func TestAWriteIsSentOnce(t *testing.T) {
	writes := make(chan string, 9)
	api, server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			writes <- r.Header.Get("Authorization") + " " + r.Header.Get("Idempotency-Key")
			panic(http.ErrAbortHandler)
		}
	})
	_, readErr := rest.Get[struct{}](t.Context(), api, "/things") // This would leave a connection to reuse.
	if _, err := rest.Post[struct{}](t.Context(), api, "key", 1, "/things"); readErr != nil || err == nil || proves(err) != "" || len(writes) != 1 || <-writes != "Bearer token key" {
		t.Errorf("got %v and %v", readErr, err)
	}
	server.Close()
	if _, err := rest.Post[struct{}](t.Context(), api, "key", 1, "/things"); proves(err) != "RETRYABLE downstream_unreachable 0" {
		t.Errorf("got %v", err)
	}
}

func TestAnArgumentStaysInItsPlace(t *testing.T) {
	var got string
	api, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) { got = r.RequestURI })
	if _, err := rest.Get[struct{}](t.Context(), api, "/a/%s?q=%s", "../b c?d", "e&f=#"); err != nil || got != "/v1/a/..%2Fb%20c%3Fd?q=e%26f%3D%23" {
		t.Errorf("got %s (%v)", got, err)
	}
	if _, err := rest.Get[struct{}](t.Context(), api, "/a/%s", ".."); err == nil {
		t.Errorf("%s was sent", got)
	}
}
