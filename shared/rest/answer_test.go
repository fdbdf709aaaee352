package rest_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/shared/contract"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

const token = "k3y/0f-the-t00l"

func at(url string) rest.API {
	return rest.New(tool.Env{
		Getenv:     func(string) string { return url },
		ReadSecret: func(context.Context, string) (string, error) { return token, nil },
	}, "BASE", "KEY")
}

// answering is an API that always gives one answer. The header is written as "Name: value".
func answering(t *testing.T, status int, header, body string) rest.API {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if name, value, given := strings.Cut(header, ": "); given {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return at(server.URL)
}

func posted(t *testing.T, status int, header, body string) *contract.Error {
	_, err := rest.Post[int](t.Context(), answering(t, status, header, body), "key", 1, "/things")
	known, ok := errors.AsType[*contract.Error](err)
	if !ok {
		return &contract.Error{}
	}
	return known
}

func TestF32ARefusalEndsTheCallWithItsReason(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status       int
		body, reason string
	}{
		{409, `{"error":"Pay the open invoice first"}`, "Pay the open invoice first"},
		{409, `{"message":"A plan change is already in progress","idempotency_key":"key"}`, "A plan change is already in progress"},
		{409, "", "(409)"},
		{422, `{"title":"Too many seats","detail":"Remove 3 seats first","trace":"at line 9"}`, "Remove 3 seats first"},
		{422, `{"errors":{"seats":["must be at most 5"]}}`, "seats: must be at most 5"},
		{422, `{"why":"Über das Limit"}`, "Über das Limit"},
		{403, `{"error":{"code":"suspended","message":"This account is suspended"}}`, "This account is suspended"},
		{403, "The seat quota is used up\n", "The seat quota is used up"},
		{403, "The corporate limit has been reached", "The corporate limit has been reached"},
		{403, "Throttle bodies cannot be returned", "Throttle bodies cannot be returned"},
		{403, "Your plan allows only 5 API keys", "Your plan allows only 5 API keys"},
		{403, "Only an owner may rotate credentials", "Only an owner may rotate credentials"},
		{403, "This gift token has expired", "This gift token has expired"},
		{409, "The origin flight cannot be changed", "The origin flight cannot be changed"},
		{409, "A cancellation request is already in progress", "A cancellation request is already in progress"},
		{400, `{"title":"Idempotency-Key is missing"}`, "Idempotency-Key is missing"},
	} {
		got := posted(t, c.status, "", c.body)
		if proves(got) != "NON_RETRYABLE downstream_refused 0" || !strings.Contains(got.SafeMessage, c.reason) || strings.Contains(got.SafeMessage, "line 9") {
			t.Errorf("%d %s gave %+v", c.status, c.body, got)
		}
	}
}

func TestAnswersThatAreNotBusinessRefusals(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status             int
		header, body, want string
	}{
		{409, "", `{"title":"A request is outstanding for this Idempotency-Key"}`, "RECONCILE in_progress 0"},
		{409, "", `{"error":{"code":"idempotency_key_in_use"}}`, "RECONCILE in_progress 0"},
		{409, "", "The first request is still being processed", "RECONCILE in_progress 0"},
		{409, "", `{"error":"in_flight"}`, "RECONCILE in_progress 0"},
		{409, "Retry-After: 2", "Busy", "RECONCILE in_progress 2000"},
		{422, "", `{"title":"Idempotency-Key is already used"}`, "HUMAN key_reused 0"},
		{422, "", `{"code":"idempotency_key_reused","title":"Unprocessable Entity"}`, "HUMAN key_reused 0"},
		{422, "", "This key was used with a different body", "HUMAN key_reused 0"},
		{400, "", `{"message":"Idempotency key payload mismatch"}`, "HUMAN key_reused 0"},
		{403, "", "", "NON_RETRYABLE downstream_credentials 0"},
		{403, "", `{"message":"Forbidden"}`, "NON_RETRYABLE downstream_credentials 0"},
		{403, "", "<html><body>No</body></html>", "NON_RETRYABLE downstream_credentials 0"},
		{403, "", `{"message":"Invalid API key"}`, "NON_RETRYABLE downstream_credentials 0"},
		{403, `WWW-Authenticate: Bearer error="insufficient_scope"`, "No", "NON_RETRYABLE downstream_credentials 0"},
		{403, "Retry-After: 30", "No", "RETRYABLE throttled 30000"},
		{403, "", `{"reason":"userRateLimitExceeded"}`, "RETRYABLE throttled 0"},
		{403, "", `{"code":"secondary_rate_limit"}`, "RETRYABLE throttled 0"},
		{403, "", "API rate limit exceeded", "RETRYABLE throttled 0"},
		{403, "", "Request was throttled", "RETRYABLE throttled 0"},
		{403, "", `{"code":"ThrottlingException"}`, "RETRYABLE throttled 0"},
		{403, "", "The security token included in the request is invalid", "NON_RETRYABLE downstream_credentials 0"},
		{403, "", "Authentication credentials were not provided.", "NON_RETRYABLE downstream_credentials 0"},
		{403, "", "This API key does not have the required permissions", "NON_RETRYABLE downstream_credentials 0"},
		{403, "", `{"error":"token_expired"}`, "NON_RETRYABLE downstream_credentials 0"},
		{403, "", `{"error":"ExpiredToken"}`, "NON_RETRYABLE downstream_credentials 0"},
		{403, "", "The token has expired", "NON_RETRYABLE downstream_credentials 0"},
		{409, "", `{"error":"request_in_progress"}`, "RECONCILE in_progress 0"},
		{409, "", "Conflict: request still processing", "RECONCILE in_progress 0"},
		{503, "Retry-After: 30", "Down", "RECONCILE downstream_unavailable 30000"},
		{500, "", "Down", "RECONCILE downstream_unavailable 0"},
	} {
		if got := posted(t, c.status, c.header, c.body); proves(got) != c.want {
			t.Errorf("%d %s %s gave %+v, want %s", c.status, c.header, c.body, got, c.want)
		}
	}
	if got := posted(t, 502, "", "a stack trace").SafeMessage; got != "the downstream system answered 502" {
		t.Errorf("a failure is told as %q", got)
	}
}

func TestAReasonIsOneShortLineWithNoSecret(t *testing.T) {
	t.Parallel()
	for padding := 270; padding < 310; padding++ { // The cut falls at each place in the secret.
		escaped := strings.ReplaceAll(token, "/", `\/`)
		body := `{"message":"No\r\n\u001b[2J\u202e` + strings.Repeat("é", padding) + escaped + strings.Repeat(" more", 1000) + `"}`
		got := posted(t, 422, "", body).SafeMessage
		if !strings.Contains(got, "No ") || len([]rune(got)) > 400 || strings.Contains(got, token[:2]) || strings.ContainsAny(got, "\r\n\x1b\u202e") {
			t.Fatalf("the model would be told %q", got)
		}
	}
}

func TestASuccessNeedsNoBody(t *testing.T) {
	t.Parallel()
	type credit struct{ ID string }
	for _, status := range []int{http.StatusNoContent, http.StatusCreated} {
		if _, err := rest.Post[credit](t.Context(), answering(t, status, "", ""), "key", 1, "/things"); err != nil {
			t.Errorf("%d gave %v", status, err)
		}
	}
	if _, err := rest.Get[[]credit](t.Context(), answering(t, http.StatusOK, "", ""), "/things"); err == nil {
		t.Error("a read took an answer that lacks its body for an empty list")
	}
}

func TestALookUpMaySayNoneByItsStatus(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, ` {"id":"cr_1"}`, "cr_1"},
		{200, `[{"id":"cr_1"}]`, "cr_1"},
		{200, `[]`, "none"},
		{200, `null`, "none"},
		{204, "", "none"},
		{404, `{"error":"no such credit"}`, "none"},
		{404, "<html>No such site</html>", "cannot tell"},
		{410, "", "cannot tell"},
		{200, `"cr_1"`, "cannot tell"},
		{200, "", "cannot tell"},
		{503, "", "cannot tell"},
	} {
		found, err := rest.Find[struct{ ID string }](t.Context(), answering(t, c.status, "", c.body), "/credits/%s", "key")
		got := "none"
		if err != nil {
			got = "cannot tell"
		} else if found.Happened != nil {
			got = found.Happened.ID
		}
		if got != c.want {
			t.Errorf("%d %s gave %s, want %s", c.status, c.body, got, c.want)
		}
	}
}

func TestAnAnswerThatFailsAtItsEndIsNotBelieved(t *testing.T) {
	t.Parallel()
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zipper, `[1]`)
	_ = zipper.Close()
	zipped.Bytes()[zipped.Len()-8] ^= 1 // The checksum.
	for header, body := range map[string]string{"Content-Encoding: gzip": zipped.String(), "Content-Length: 100": `[1]`} {
		if got, err := rest.Get[[]int](t.Context(), answering(t, http.StatusOK, header, body), "/things"); err == nil {
			t.Errorf("with %q, got %v", header, got)
		}
	}
}
