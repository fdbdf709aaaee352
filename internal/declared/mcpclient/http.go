package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

// farewellTime is how long a server has to hear that a session is over.
const farewellTime = time.Second

// OverHTTP opens a session for each use, since a function can be frozen for longer than a server keeps one.
func OverHTTP(api rest.API, headers http.Header) Dialer {
	return func(ctx context.Context) (*Session, error) {
		endpoint, err := api.URL()
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithCancel(ctx)
		w := &witness{ctx: ctx, api: api, headers: headers}
		session, err := Connect(ctx, &mcp.StreamableClientTransport{
			Endpoint: endpoint.String(), MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: -1, // The witness bounds the whole body.
			HTTPClient: &http.Client{Transport: w, CheckRedirect: rest.Once().CheckRedirect},
		})
		if err != nil {
			defer cancel()
			return nil, causeOf(ctx, errors.Join(w.failure("initialize"), w.failure("notifications/initialized")))
		}
		return &Session{ClientSession: session, failure: w.failure, Release: func(bool) {
			defer cancel()
			defer time.AfterFunc(farewellTime, cancel).Stop()
			_ = session.Close() // The answer stands.
		}}, nil
	}
}

// witness is the SDK's transport. It notes by method what becomes of each request, since only a call's own answer can prove anything about it.
type witness struct {
	ctx      context.Context
	api      rest.API
	headers  http.Header
	failures sync.Map
}

func (w *witness) failure(method string) error {
	seen, _ := w.failures.Load(method)
	err, _ := seen.(error)
	return err
}

func (w *witness) RoundTrip(request *http.Request) (*http.Response, error) {
	var message struct{ Method string }
	if request.GetBody != nil {
		body, _ := request.GetBody()               // It is in memory.
		_ = json.NewDecoder(body).Decode(&message) // What is no request has no method.
	}
	request = request.Clone(w.ctx) // Some of the SDK's own have no deadline.
	maps.Copy(request.Header, w.headers)
	response, err := w.api.RoundTrip(request)
	if err != nil {
		w.failures.Store(message.Method, err)
		return nil, err
	}
	// A handler's own error can come with any other status, so only these are the gateway's word.
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		w.failures.Store(message.Method, rest.Classify(system, response))
	case status >= http.StatusMultipleChoices && message.Method != "tools/call":
		w.failures.Store(message.Method, notMCP(status))
	}
	response.Body = body{http.MaxBytesReader(nil, response.Body, rest.MaxBodyBytes), func(err error) { w.failures.LoadOrStore(message.Method, err) }}
	return response, nil
}

func notMCP(status int) error {
	return tool.Refuse(fault.Infrastructure, fault.CodeNotConfigured, fmt.Sprintf("%s answered %d; check that its URL is a Streamable HTTP endpoint", system, status), "An operator must mend this.")
}

// body reports a read that fails.
type body struct {
	io.ReadCloser
	report func(error)
}

func (b body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		b.report(tool.TooLarge(system, rest.MaxBodyBytes))
	} else if err != nil && !errors.Is(err, io.EOF) {
		b.report(err)
	}
	return n, err
}
