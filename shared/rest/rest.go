// Package rest is a tool's client for a company's own JSON API. It sends each request
// exactly once, and turns an answer into what it proves.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"interlock/shared/tool"
)

// Form is a body that is sent as a form, and not as JSON.
type Form url.Values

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
	return api.RoundTrip(request)
}

func decode[Out any](response *http.Response) (out Out, err error) {
	err = Classify(system, response)
	_, ignored := any(out).(struct{})
	empty := response.StatusCode == http.StatusNoContent || (response.ContentLength == 0 && response.Request.Method != http.MethodGet)
	if err != nil || ignored || empty {
		return out, err
	}
	body, err := ReadBody(response)
	if err == nil && json.NewDecoder(bytes.NewReader(body)).Decode(&out) != nil {
		return out, tool.Malformed(system)
	}
	return out, err
}

func (api API) request(ctx context.Context, method string, body any, path string, args []any) (*http.Request, error) {
	base, err := api.URL()
	if err != nil {
		return nil, err
	}
	escaped := make([]any, len(args))
	for i, arg := range args {
		text := fmt.Sprint(arg)
		if text == "" || text == "." || text == ".." { // No escaping keeps these from naming another resource.
			return nil, tool.NotFound()
		}
		escaped[i] = Escape(text)
	}
	var payload []byte
	mediaType := "application/json"
	if form, isForm := body.(Form); isForm {
		payload, mediaType = []byte(url.Values(form).Encode()), "application/x-www-form-urlencoded"
	} else if body != nil {
		payload, err = json.Marshal(body)
	}
	request, urlErr := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(base.String(), "/")+fmt.Sprintf(path, escaped...), bytes.NewReader(payload))
	if err != nil || urlErr != nil {
		return nil, notConfigured("the request could not be formed from its path and its body")
	}
	request.Header.Set("Content-Type", mediaType)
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
	if SaysNone(response) {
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

// SaysNone reports whether an answer is the API's own 404, and not a proxy's page.
func SaysNone(response *http.Response) bool {
	return response.StatusCode == http.StatusNotFound && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
}
