// Package rest is a tool's client for a company's own JSON API. It sends each request
// exactly once, and turns an answer into what it proves.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"interlock/shared/fault"
	"interlock/shared/tool"
)

const (
	system       = "the downstream system"
	maxBodyBytes = 4 << 20
)

// Once returns an HTTP client that never repeats a request, for any vendor's library. By default, net/http
// follows redirects, and resends a request that has an Idempotency-Key when a reused connection breaks.
func Once() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// API is one API.
type API struct {
	env     tool.Env
	setting string
	token   tool.Secret
	http    *http.Client
}

// New returns the API whose base URL is in a setting, and whose bearer token is in a secret.
func New(env tool.Env, baseSetting, tokenSecret string) API {
	return API{env: env, setting: baseSetting, token: env.Secret(tokenSecret), http: Once()}
}

// Get reads. The path is a format, and each of its arguments is escaped.
func Get[Out any](ctx context.Context, api API, path string, args ...any) (Out, error) {
	return Send[Out](ctx, api, http.MethodGet, "", nil, path, args...)
}

// Post writes, with key as the Idempotency-Key header.
func Post[Out any](ctx context.Context, api API, key string, body any, path string, args ...any) (Out, error) {
	return Send[Out](ctx, api, http.MethodPost, key, body, path, args...)
}

// Send is Post for any method. An Out of struct{} ignores the answer's body.
func Send[Out any](ctx context.Context, api API, method, key string, body any, path string, args ...any) (out Out, err error) {
	request, err := api.request(ctx, method, body, path, args)
	if err != nil {
		return out, err
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := api.http.Do(request)
	if err != nil {
		return out, tool.Unsent(err)
	}
	defer response.Body.Close()
	_, ignored := any(out).(struct{})
	if err = Classify(system, response); err == nil && !ignored {
		err = json.NewDecoder(io.LimitReader(response.Body, maxBodyBytes)).Decode(&out)
	}
	return out, err
}

func (api API) request(ctx context.Context, method string, body any, path string, args []any) (*http.Request, error) {
	base, err := api.env.Require(api.setting)
	if err != nil {
		return nil, err
	}
	token, err := api.token(ctx)
	if err != nil {
		return nil, err
	}
	escaped := make([]any, len(args))
	for i, arg := range args {
		text := fmt.Sprint(arg)
		if text == "" || text == "." || text == ".." { // No escaping keeps these from naming another resource.
			return nil, tool.NotFound()
		}
		escaped[i] = strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
	}
	var payload []byte
	if body != nil {
		payload, err = json.Marshal(body)
	}
	request, urlErr := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(base, "/")+fmt.Sprintf(path, escaped...), bytes.NewReader(payload))
	if err != nil || urlErr != nil || (request.URL.Scheme != "http" && request.URL.Scheme != "https") {
		return nil, tool.Refuse(fault.Internal, "not_configured", "the request could not be formed; "+api.setting+" must be an http or https URL", "")
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	return request, nil
}

// Classify says what an answer's status proves. Its body stays out, since it can quote a secret.
func Classify(system string, response *http.Response) error {
	switch status := response.StatusCode; {
	case status == http.StatusAccepted:
		return tool.MayFinishLater("accepted", system+" has accepted the request, and not yet carried it out")
	case status/100 == 2:
		return nil
	case status == http.StatusTooManyRequests:
		return tool.Throttled(system, RetryAfter(response))
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return tool.BadCredentials(system)
	case status == http.StatusNotFound, status == http.StatusGone:
		return tool.NotFound()
	case status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusConflict:
		return tool.Refuse(fault.Conflict, "downstream_refused", fmt.Sprintf("%s refused the request (%d)", system, status), "")
	default: // A 409 can be an earlier attempt that is still running.
		return fmt.Errorf("%s answered %d", system, status)
	}
}

// RetryAfter reads the header of that name. It is zero if there is none.
func RetryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if at, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(at))
	}
	seconds, _ := strconv.ParseUint(header, 10, 31)
	return time.Duration(seconds) * time.Second
}
