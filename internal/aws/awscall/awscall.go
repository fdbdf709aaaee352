// Package awscall is for calls to AWS that are made with the SDK's retries off.
package awscall

import (
	"context"
	"io"
	"net"
	"net/http"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"

	"interlock/internal/base/oneshot"
)

// connectTimeout bounds the dial, and then the handshake. Both must fail before the call's
// own deadline, at which the SDK discards the error that proves that nothing was sent.
const connectTimeout = 3 * time.Second

var (
	arn     = regexp.MustCompile(`arn:aws[a-z-]*:[^\s"',]+`)
	account = regexp.MustCompile(`\b\d{12}\b`)
)

// Pooled wraps one of the SDK's clients, for calls that are safe to repeat. Its errors suit oneshot.Unsent.
func Pooled(inner aws.HTTPClient) aws.HTTPClient { return tune(inner, func(*http.Transport) {}) }

// Unpooled is Pooled with a new connection for each call, since the service may have closed an idle one.
func Unpooled(inner aws.HTTPClient) aws.HTTPClient { return tune(inner, oneshot.Restrict) }

func tune(inner aws.HTTPClient, option func(*http.Transport)) aws.HTTPClient {
	if inner == nil {
		inner = awshttp.NewBuildableClient()
	}
	if buildable, ok := inner.(*awshttp.BuildableClient); ok {
		inner = buildable.WithTransportOptions(boundConnecting, option)
	}
	return client{inner}
}

func boundConnecting(t *http.Transport) {
	t.TLSHandshakeTimeout = connectTimeout
	dial := t.DialContext
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		return dial(ctx, network, address)
	}
}

type client struct{ inner aws.HTTPClient }

// Do leaves a request's body only its Read. The SDK closes the body when the answer's headers arrive, and its
// WriteTo then fails. If the transport has yet to see the body end, it drops the connection, and the answer with it.
func (c client) Do(request *http.Request) (*http.Response, error) {
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = struct{ io.ReadCloser }{request.Body}
	}
	return oneshot.Send(request, c.inner.Do)
}

// Anonymous removes ARNs and account IDs from a service's message, which callers may be shown.
func Anonymous(message string) string {
	return account.ReplaceAllString(arn.ReplaceAllString(message, "[resource]"), "[account]")
}
