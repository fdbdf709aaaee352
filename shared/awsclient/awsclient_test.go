package awsclient_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/sesv2"
	"github.com/aws/aws-sdk-go-v2/service/sesv2/types"

	"interlock/internal/test/testkit"
	"interlock/shared/awsclient"
	"interlock/shared/contract"
)

// sender returns what sending an email proves, which is empty for a success.
func sender(t *testing.T, cfg aws.Config) func() string {
	client := sesv2.NewFromConfig(awsclient.Once(cfg))
	return func() string {
		_, err := client.SendEmail(t.Context(), &sesv2.SendEmailInput{Content: &types.EmailContent{}})
		if err == nil {
			return ""
		}
		if known, ok := errors.AsType[*contract.Error](awsclient.Classify("SES", err)); ok {
			return fmt.Sprint(known.RetryClass, " ", known.Code, " ", known.RetryAfterMS, " ", known.SafeMessage)
		}
		return "nothing: " + err.Error()
	}
}

func TestAConnectionThatTheServiceClosedLosesNoWrite(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(testkit.ClosesIdle(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })))
	defer server.Close()
	send := sender(t, testkit.AWS(server.URL))
	for range 3 {
		if got := send(); got != "" {
			t.Errorf("got %s", got)
		}
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 1 {
			t.Errorf("the request came by %s, which resends", r.Proto)
		}
		_, _ = io.WriteString(w, "{}")
	}))
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	cfg := testkit.AWS(server.URL)
	if got := sender(t, cfg)(); !strings.HasPrefix(got, "RETRYABLE downstream_unreachable") {
		t.Errorf("an unknown certificate proves %s", got)
	}
	cfg.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) { // As AWS_CA_BUNDLE does.
		transport.TLSClientConfig.RootCAs = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	})
	if got := sender(t, cfg)(); got != "" {
		t.Errorf("got %s", got)
	}
}

func TestF32WhatAnAnswerProves(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status              int
		code, message, want string
	}{
		{400, "MessageRejected", "Email contains a virus", "NON_RETRYABLE downstream_refused 0 SES refused the request (400): MessageRejected: Email contains a virus"},
		{409, "ConflictException", "arn:aws:ses:us-east-1:123456789012:x is paused in 123456789012", "ConflictException: [resource] is paused in [account]"},
		{403, "InvalidObjectState", "The object is archived", "downstream_refused 0 SES refused the request (403): InvalidObjectState: The object is archived"},
		{403, "AccessDeniedException", "User: x may not", "NON_RETRYABLE downstream_credentials"},
		{403, "SignatureDoesNotMatch", "The canonical string was", "NON_RETRYABLE downstream_credentials"},
		{400, "ExpiredTokenException", "", "NON_RETRYABLE downstream_credentials"},
		{400, "RequestLimitExceeded", "", "RETRYABLE throttled"},
		{400, "IdempotentParameterMismatchException", "", "HUMAN key_reused"},
		{503, "ServiceUnavailable", "", "RECONCILE downstream_unavailable 4000 SES answered 503"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amzn-Errortype", c.code)
			if c.status == http.StatusServiceUnavailable {
				w.Header().Set("Retry-After", "4")
			}
			w.WriteHeader(c.status)
			_, _ = fmt.Fprintf(w, `{"message":%q}`, c.message)
		}))
		if got := sender(t, testkit.AWS(server.URL))(); !strings.Contains(got, c.want) {
			t.Errorf("%s gave %s, want %s", c.code, got, c.want)
		}
		server.Close()
	}
}
