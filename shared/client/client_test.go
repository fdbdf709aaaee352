package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"interlock/shared/actor"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

func serving(t *testing.T, handler http.HandlerFunc) client.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return client.Client{URL: server.URL}
}

// recording returns a client, and the requests that its server has had.
func recording(t *testing.T) (client.Client, chan *http.Request) {
	requests := make(chan *http.Request, 10)
	return serving(t, func(w http.ResponseWriter, r *http.Request) {
		requests <- r.Clone(t.Context())
		_, _ = io.WriteString(w, "{}")
	}), requests
}

func TestARefusalComesBackAsATypedFault(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status           int
		retryAfter, body string
		want             fault.Error
	}{
		"the API's own": {
			status: http.StatusConflict, body: `{"category": "conflict", "code": "idempotency_conflict"}`,
			want: fault.Error{Category: fault.Conflict, Code: "idempotency_conflict", HTTPStatus: http.StatusConflict},
		},
		"a limit, with its wait": {
			status: http.StatusTooManyRequests, retryAfter: "7", body: `{"category": "usage", "code": "rate_limited"}`,
			want: fault.Error{Category: fault.Usage, Code: fault.CodeRateLimited, HTTPStatus: http.StatusTooManyRequests, RetryAfter: 7 * time.Second},
		},
		"a gateway's JSON": {
			status: http.StatusServiceUnavailable, body: `{"message": "Service Unavailable"}`,
			want: fault.Error{Category: fault.Infrastructure, Code: "gateway_refused", HTTPStatus: http.StatusServiceUnavailable},
		},
		"a proxy's page": {
			status: http.StatusBadGateway, body: "<html>",
			want: fault.Error{Category: fault.Infrastructure, Code: "gateway_refused", HTTPStatus: http.StatusBadGateway},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := serving(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}).Get(t.Context(), "run_1")
			got, typed := errors.AsType[*fault.Error](err)
			if !typed {
				t.Fatalf("got %v, which is no fault", err)
			}
			got.Message = ""
			if *got != c.want {
				t.Errorf("got %#v, want %#v", *got, c.want)
			}
		})
	}
}

func TestASuccessThatCannotBeReadIsAnError(t *testing.T) {
	t.Parallel()
	c := serving(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"id": "run_1", "sta`) })
	if _, err := c.Get(t.Context(), "run_1"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestAnIDStaysOneSegmentOfThePath(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/runs/{id}", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"id": r.PathValue("id")})
	})
	c := serving(t, routes.ServeHTTP)
	for _, id := range []string{"run_1/journal", "../pauses", "a?limit=1", "a#b", "100%", "a b+c", "{id}", "zoë"} {
		if run, err := c.Get(t.Context(), id); err != nil || run.ID != id {
			t.Errorf("%q arrived as %q, with the error %v", id, run.ID, err)
		}
	}
}

func TestAnIDThatWouldNameAnotherRouteIsNotSent(t *testing.T) {
	t.Parallel()
	c, requests := recording(t)
	for _, id := range []string{"", ".", ".."} {
		if _, err := c.Get(t.Context(), id); !fault.Is(err, fault.CodeMissingField) {
			t.Errorf("%q: got %v", id, err)
		}
	}
	if len(requests) > 0 {
		t.Errorf("%d requests were sent", len(requests))
	}
}

func TestAQueryHasItsValuesAndNothingElse(t *testing.T) {
	t.Parallel()
	c, requests := recording(t)
	_, err := c.Routes().ListActivity(t.Context(), api.ActivityQuery{
		Agents: []string{"a=b", "c#d"},
		Filter: api.Filter{Tenant: "smith&limit=1", Since: time.Date(2027, 1, 31, 9, 0, 0, 5, time.FixedZone("", 3600))},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := url.Values{"agent": {"a=b", "c#d"}, "tenant": {"smith&limit=1"}, "since": {"2027-01-31T09:00:00.000000005+01:00"}}
	if diff := cmp.Diff(want, (<-requests).URL.Query()); diff != "" {
		t.Error(diff)
	}
}

func TestTheKeyAndTheCallerGoInHeaders(t *testing.T) {
	t.Parallel()
	c, requests := recording(t)
	c.Token, c.Actor = "jwt\n", actor.Actor{ID: "zoë 🙂", Tenant: "acme"}
	if _, err := c.Create(t.Context(), "key-1", client.Request{Agent: "loyalty", Input: "Hello."}); err != nil {
		t.Fatal(err)
	}
	header := (<-requests).Header
	if header.Get("Idempotency-Key") != "key-1" || header.Get("Authorization") != "Bearer jwt" {
		t.Errorf("got %v", header)
	}
	var named actor.Actor
	sent := header.Get(api.ActorHeader)
	err := json.Unmarshal([]byte(sent), &named)
	if err != nil || !named.Is(c.Actor) || strings.ContainsFunc(sent, func(r rune) bool { return r > unicode.MaxASCII }) {
		t.Errorf("the actor went as %s, with the error %v", sent, err)
	}
}

func TestAwaitEndsAtAStatusThatItWasGivenOrWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/runs/abandoned" {
			cancel()
		}
		_, _ = io.WriteString(w, `{"status": "waiting"}`)
	})
	if run, err := c.Await(ctx, "run_1", client.Waiting); err != nil || run.Status != client.Waiting {
		t.Errorf("got the status %q and the error %v", run.Status, err)
	}
	if _, err := c.Await(ctx, "abandoned"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
