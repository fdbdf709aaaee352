package invoker_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/internal/aws/invoker"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func TestAFunctionThatDidNotRunIsWaitedFor(t *testing.T) {
	t.Parallel()
	serve := func(handler http.HandlerFunc) *httptest.Server {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server
	}
	answering := func(status int, code string) aws.Config {
		return testkit.AWS(serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amzn-Errortype", code)
			w.WriteHeader(status)
		}).URL)
	}
	reset := serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	crash := serve(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Amz-Function-Error", "Unhandled") })
	cut := serve(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") })
	closed := serve(nil)
	closed.Close()
	unsigned := testkit.AWS(reset.URL)
	unsigned.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{}, errors.New("no credentials")
	})

	for name, c := range map[string]struct {
		cfg   aws.Config
		waits bool
	}{
		"a throttle":               {answering(429, "TooManyRequestsException"), true},
		"an update in progress":    {answering(409, "ResourceConflictException"), true},
		"not deployed yet":         {answering(404, "ResourceNotFoundException"), true},
		"no network interface":     {answering(502, "ENILimitReachedException"), true},
		"a failed dial":            {testkit.AWS(closed.URL), true},
		"nothing to sign with":     {unsigned, true},
		"a payload that can't fit": {answering(413, "RequestTooLargeException"), false},
		"a fault of Lambda's":      {answering(500, "ServiceException"), false},
		"a bad gateway":            {answering(502, ""), false},
		"a lost answer":            {testkit.AWS(reset.URL), false},
		"a crash":                  {testkit.AWS(crash.URL), false},
		"an answer cut short":      {testkit.AWS(cut.URL), false},
	} {
		_, err := invoker.New(c.cfg, "stack-")(t.Context(), "tool-refund", []byte("{}"))
		if err == nil || errors.Is(err, contract.ErrThrottled) != c.waits {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestAFunctionThatWasGivenUpOnMayHaveRun(t *testing.T) {
	t.Parallel()
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	returned := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		giveUp()
		<-returned
	}))
	defer server.Close()
	defer close(returned)
	if _, err := invoker.New(testkit.AWS(server.URL), "stack-")(ctx, "tool-refund", []byte("{}")); err == nil || errors.Is(err, contract.ErrThrottled) {
		t.Errorf("got %v", err)
	}
}
