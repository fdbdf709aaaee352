package openai_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/internal/domain/model"
	"interlock/internal/local/openai"
	"interlock/internal/test/testkit"
)

func TestF45AFailureNamesItsCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status      int
		body, cause string
		kind        model.FailureKind
	}{
		{429, `{"error":{"message":"Too many tokens per day in organization org-Ab12Cd34Ef56"}}`, "Too many tokens per day", model.Throttled},
		{429, `{"error":{"message":"Check your plan","code":"insufficient_quota"}}`, "Check your plan", model.Final},
		{501, `{"error":{"message":"No chat here"}}`, "No chat here", model.Final},
		{504, `{"error":{"message":"The backend took too long"}}`, "took too long", model.Unavailable},
		{408, "", "in time", model.Lost},
	} {
		_, _, failure := ask(t, model.Request{}, c.status, c.body)
		if failure.Kind != c.kind || !strings.Contains(failure.Error.Message, c.cause) || strings.Contains(failure.Error.Message, "Ab12") {
			t.Errorf("%d %s gave %s", c.status, c.body, testkit.Encode(t, failure))
		}
	}
}

func TestARequestThatCannotBeMadeIsFinal(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for name, c := range map[string]struct{ url, key, model string }{
		"no scheme":             {"localhost:1/v1", "", "small"},
		"the wrong scheme":      {strings.Replace(server.URL, "http", "https", 1), "", "small"},
		"a key of two lines":    {server.URL, "one\ntwo", "small"},
		"a model with no chats": {server.URL, "", "davinci"},
	} {
		_, failure := openai.New(c.url, c.key, c.model).Converse(t.Context(), model.Request{Model: openai.ID(c.model)})
		if failure.Kind != model.Final || failure.Error.Code != "model_not_configured" {
			t.Errorf("%s gave %s", name, testkit.Encode(t, failure))
		}
	}
}

func TestAConnectionThatTheServerClosedCostsNothing(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(testkit.ClosesIdle(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, choice(`"content":"Hi"`, "stop"))
	})))
	defer server.Close()
	adapter := openai.New(server.URL, "", "small")
	for range 3 {
		if _, failure := adapter.Converse(t.Context(), model.Request{Model: openai.ID("small")}); failure != nil {
			t.Errorf("got %s", testkit.Encode(t, failure))
		}
	}
}
