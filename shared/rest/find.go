package rest

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"interlock/shared/tool"
)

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
