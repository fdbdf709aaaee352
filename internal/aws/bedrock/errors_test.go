package bedrock_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	"interlock/internal/test/testkit"
)

func hello(id string) model.Request {
	return model.Request{Model: id, System: "s", MaxTokens: 1, Messages: []model.Message{{Role: model.User, Blocks: []model.Block{{Text: "hi"}}}}}
}

func TestOnlyARequestThatWasSentMayHaveBeenBilled(t *testing.T) {
	serve := func(handler http.HandlerFunc) *httptest.Server {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server
	}
	reset := serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	cut := serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"output":{"mess`) })
	closed := serve(nil)
	closed.Close()
	anonymous := testkit.AWS(reset.URL)
	anonymous.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{}, errors.New("no credentials")
	})

	for name, c := range map[string]struct {
		cfg  aws.Config
		want model.FailureKind
	}{
		"connection reset":   {testkit.AWS(reset.URL), model.Lost},
		"answer cut short":   {testkit.AWS(cut.URL), model.Lost},
		"connection refused": {testkit.AWS(closed.URL), model.Unavailable},
		"no credentials":     {anonymous, model.Final},
	} {
		if _, failure := bedrock.New(c.cfg).Converse(t.Context(), hello("m")); failure == nil || failure.Kind != c.want {
			t.Errorf("%s: got %s, want %s", name, testkit.Encode(t, failure), c.want)
		}
	}
}
