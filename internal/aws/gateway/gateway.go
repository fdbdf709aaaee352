// Package gateway serves an http.Handler behind an API Gateway HTTP API (payload format 2.0).
package gateway

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/shared/fault"
)

// maxResponseBytes is Lambda's limit, less room for the headers.
const maxResponseBytes = 6<<20 - 4<<10

type contextKey struct{}

func contextOf(r *http.Request) events.APIGatewayV2HTTPRequestContext {
	given, _ := r.Context().Value(contextKey{}).(events.APIGatewayV2HTTPRequestContext)
	return given
}

// ArrivedAt is when API Gateway received a request. It is zero for one that came another way.
func ArrivedAt(r *http.Request) time.Time {
	if epoch := contextOf(r).TimeEpoch; epoch > 0 {
		return time.UnixMilli(epoch).UTC()
	}
	return time.Time{}
}

// Handler returns the Lambda handler for an API on the $default stage.
func Handler(next http.Handler) func(context.Context, events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
	return func(ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
		var body io.Reader = strings.NewReader(event.Body)
		if event.IsBase64Encoded {
			body = base64.NewDecoder(base64.StdEncoding, body)
		}
		request := &http.Request{
			Method: event.RequestContext.HTTP.Method,
			URL:    &url.URL{Path: event.RawPath, RawQuery: event.RawQueryString},
			Host:   event.RequestContext.DomainName,
			Header: http.Header{},
			Body:   io.NopCloser(body),
		}
		if event.Version != "2.0" || event.RawPath == "" {
			request.URL.Path = "/" // Some other kind of event; no route matches it.
		}
		for name, value := range event.Headers {
			request.Header.Add(name, value)
		}
		response := &recorder{header: http.Header{}, status: http.StatusOK}
		next.ServeHTTP(response, request.WithContext(context.WithValue(ctx, contextKey{}, event.RequestContext)))
		response.keepToLimit()

		headers := map[string]string{}
		for name, values := range response.header {
			headers[name] = strings.Join(values, ",")
		}
		return events.APIGatewayV2HTTPResponse{StatusCode: response.status, Headers: headers, Body: response.String()}, nil
	}
}

type recorder struct {
	strings.Builder
	header http.Header
	status int
}

// keepToLimit puts a cause in place of an answer that Lambda would turn into a bare 500.
func (r *recorder) keepToLimit() {
	if quoted, _ := json.Marshal(r.String()); len(quoted) > maxResponseBytes {
		r.Reset()
		r.status = http.StatusInternalServerError
		_ = json.NewEncoder(r).Encode(fault.New(fault.Internal, "response_too_large", `the answer is over Lambda's limit of 6 MB; for a list, give a smaller "limit"`))
	}
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
