// Package steady keeps the AWS SDK from losing an answer that it has begun to receive.
package steady

import (
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Client wraps one of the SDK's. The SDK closes a request's body when the answer's headers arrive, and its
// WriteTo then fails. If the transport has yet to see the body end, it drops the connection, and the answer with it.
type Client struct{ aws.HTTPClient }

// Do leaves the body only its Read, which ends properly.
func (c Client) Do(request *http.Request) (*http.Response, error) {
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = struct{ io.ReadCloser }{request.Body}
	}
	return c.HTTPClient.Do(request)
}
