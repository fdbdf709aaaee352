package bedrock_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	"interlock/internal/test/testkit"
)

func TestF45AFailureNamesItsCauseAndNoAccount(t *testing.T) {
	t.Parallel()
	private := " for arn:aws:bedrock:us-east-1:123456789012:inference-profile/ours of 123456789012." + strings.Repeat(" More.", 500)
	for _, c := range []struct {
		status      int
		code, cause string
		kind        model.FailureKind
	}{
		{429, "ThrottlingException", "Too many tokens per day", model.Throttled},
		{503, "ServiceUnavailableException", "Too many connections", model.Unavailable},
		{400, "ValidationException", "Tools are not supported", model.Final},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amzn-Errortype", c.code)
			w.WriteHeader(c.status)
			_, _ = fmt.Fprintf(w, `{"message":%q}`, c.cause+private)
		}))
		_, ofModel := bedrock.New(testkit.AWS(server.URL)).Converse(t.Context(), hello("m"))
		_, ofGuard := bedrock.NewGuard(testkit.AWS(server.URL))(t.Context(), model.GuardrailRef{ID: "g", Version: "1"}, "text")
		server.Close()
		for _, failure := range []*model.Failure{ofModel, ofGuard} {
			told := failure.Error.Message
			if failure.Kind != c.kind || !strings.Contains(told, c.cause) || strings.Contains(told, "123456789012") || strings.Contains(told, "arn:") || len(told) > 450 {
				t.Errorf("%s gave %s %q", c.code, failure.Kind, told)
			}
		}
	}
}

func TestOnlyWhatCanPassIsWaitedFor(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	credentialsFail := func(err error) func(*aws.Config) {
		return func(cfg *aws.Config) {
			cfg.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return aws.Credentials{}, err })
		}
	}
	noRegion := func(cfg *aws.Config) {
		cfg.Region, cfg.BaseEndpoint = "", nil
		cfg.HTTPClient = smithyhttp.NopClient{} // With no endpoint, nothing else keeps the test on loopback.
	}
	unreachable := &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	for name, c := range map[string]struct {
		spoil func(*aws.Config)
		want  model.FailureKind
		cause string
	}{
		"no region":             {noRegion, model.Final, "region"},
		"a bad endpoint":        {func(cfg *aws.Config) { cfg.BaseEndpoint = new("127.0.0.1:1") }, model.Final, "127.0.0.1:1"},
		"unknown certificate":   {func(*aws.Config) {}, model.Final, "certificate"},
		"no credentials":        {credentialsFail(errors.New("the profile is empty")), model.Final, "credentials"},
		"the end of the chain":  {credentialsFail(fmt.Errorf("no EC2 IMDS role found, %w", unreachable)), model.Final, "credentials"},
		"their source is down":  {credentialsFail(unreachable), model.Unavailable, "credentials"},
		"their source is stuck": {credentialsFail(context.DeadlineExceeded), model.Unavailable, "credentials"},
	} {
		cfg := testkit.AWS(untrusted.URL)
		c.spoil(&cfg)
		_, failure := bedrock.New(cfg).Converse(t.Context(), hello("m"))
		if failure.Kind != c.want || !strings.Contains(strings.ToLower(failure.Error.Message), c.cause) {
			t.Errorf("%s gave %s", name, testkit.Encode(t, failure))
		}
	}
}

func TestAConnectionThatBedrockClosedCostsNothing(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(testkit.ClosesIdle(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"output":{"message":{"role":"assistant","content":[{"text":"Hi"}]}},"stopReason":"end_turn"}`)
	})))
	defer server.Close()
	adapter := bedrock.New(testkit.AWS(server.URL))
	for range 3 {
		if _, failure := adapter.Converse(t.Context(), hello("m")); failure != nil {
			t.Errorf("got %s", testkit.Encode(t, failure))
		}
	}
}
