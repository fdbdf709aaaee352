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
	"strings"

	"interlock/internal/base/oneshot"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

const (
	system       = "the downstream system"
	maxBodyBytes = 4 << 20
)

// Once returns an HTTP client that never repeats a request, for any vendor's library. By default, net/http follows
// redirects, and resends a request when a reused connection breaks or an HTTP/2 stream is reset. Its errors suit tool.Unsent.
func Once() *http.Client { return oneshot.Client() }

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

// Send is Post for any method. An Out of struct{} ignores the answer's body. A 204, or a write's success with no body, gives a zero Out.
func Send[Out any](ctx context.Context, api API, method, key string, body any, path string, args ...any) (out Out, err error) {
	response, err := api.do(ctx, method, key, body, path, args)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	return decode[Out](response)
}

func (api API) do(ctx context.Context, method, key string, body any, path string, args []any) (*http.Response, error) {
	request, err := api.request(ctx, method, body, path, args)
	if err != nil {
		return nil, err
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := api.http.Do(request)
	return response, tool.Unsent(err)
}

func decode[Out any](response *http.Response) (out Out, err error) {
	err = Classify(system, response)
	_, ignored := any(out).(struct{})
	empty := response.StatusCode == http.StatusNoContent || (response.ContentLength == 0 && response.Request.Method != http.MethodGet)
	if err != nil || ignored || empty {
		return out, err
	}
	// A body that was cut short, or fails its checksum, says so only at its end.
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBodyBytes))
	if err != nil {
		return out, err
	}
	err = json.NewDecoder(bytes.NewReader(body)).Decode(&out)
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

// Find is a Reconcile for an API that gives the effect or a list of matches, and says "none" by 404, 204 or an empty list.
// Use it only if that path can give a 404 for no other cause: a wrong "none" repeats the effect.
func Find[Out any](ctx context.Context, api API, path string, args ...any) (found tool.Finding[Out], err error) {
	response, err := api.do(ctx, http.MethodGet, "", nil, path, args)
	if err != nil {
		return found, err
	}
	defer response.Body.Close()
	page := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") // A proxy's, and not the API's word.
	if response.StatusCode == http.StatusNotFound && !page {
		return found, nil
	}
	body, err := decode[json.RawMessage](response)
	if err != nil || body == nil {
		return found, err
	}
	if body[0] == '[' {
		var matches []Out
		err = json.Unmarshal(body, &matches)
		return tool.First(matches, err)
	}
	if err := json.Unmarshal(body, &found.Happened); err != nil {
		return tool.Finding[Out]{}, err
	}
	return found, nil
}
