// Package gateway serves an http.Handler behind an API Gateway HTTP API (payload format 2.0).
package gateway

import (
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-lambda-go/events"
)

type authorizerKey struct{}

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
			Header: http.Header{},
			Body:   io.NopCloser(body),
		}
		if event.Version != "2.0" || event.RawPath == "" {
			request.URL.Path = "/" // Some other kind of event; no route matches it.
		}
		for name, value := range event.Headers {
			request.Header.Set(name, value)
		}
		response := &recorder{header: http.Header{}, status: http.StatusOK}
		next.ServeHTTP(response, request.WithContext(context.WithValue(ctx, authorizerKey{}, event.RequestContext.Authorizer)))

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

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
