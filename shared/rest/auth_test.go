package rest_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/shared/rest"
	"interlock/shared/tool"
)

func TestATokenIsKeptUntilItIsRefused(t *testing.T) {
	issued, taken, issuerStatus := 0, "Bearer token-1", http.StatusOK
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/token":
			issued++
			w.WriteHeader(issuerStatus)
			_, _ = fmt.Fprintf(w, `{"access_token": "token-%d", "expires_in": 3600}`, issued)
		case r.Header.Get("Authorization") != taken:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_, _ = fmt.Fprintf(w, "%q", r.FormValue("a"))
		}
	}))
	defer server.Close()
	env := tool.Env{
		Getenv: func(name string) string {
			return map[string]string{"BASE": server.URL, "ISSUER": server.URL + "/token", "ID": "app"}[name]
		},
		ReadSecret: func(context.Context, string) (string, error) { return "secret", nil },
	}
	api := rest.NewWith(env, "BASE", rest.ClientCredentials(env, rest.OAuth2{TokenURL: "ISSUER", ClientID: "ID", ClientSecret: "SECRET"}))
	want := func(when, proof string) {
		t.Helper()
		if echo, err := rest.Post[string](t.Context(), api, "", rest.Form{"a": {"b&c"}}, "/things"); !strings.HasPrefix(proves(err)+echo, proof) {
			t.Fatalf("%s: got %q, %v after %d tokens", when, echo, err, issued)
		}
	}
	want("at first", "b&c")
	want("with the same token", "b&c")
	taken = "Bearer token-2"
	want("once it is revoked", "RETRYABLE token_expired")
	want("with the next", "b&c")
	taken = "none"
	want("once that is revoked", "RETRYABLE token_expired")
	want("when a new one is refused too", "NON_RETRYABLE downstream_credentials")
	for status, proof := range map[int]string{401: "NON_RETRYABLE downstream_credentials", 429: "RETRYABLE throttled", 503: "RETRYABLE downstream_unavailable"} {
		issuerStatus = status
		want(fmt.Sprint("when the issuer answers ", status), proof)
	}
}
