// Package client calls the API of a local runtime.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/run"
)

const pollEvery = 50 * time.Millisecond

// Client is one caller of one server.
type Client struct {
	URL   string
	Actor actor.Actor
}

// Create starts a run, or finds the one that key has already started.
func (c Client) Create(ctx context.Context, key string, body run.Body) (run.View, error) {
	return call[run.View](ctx, c, http.MethodPost, "/v1/runs", key, body)
}

// Get returns a run.
func (c Client) Get(ctx context.Context, id string) (run.View, error) {
	return call[run.View](ctx, c, http.MethodGet, "/v1/runs/"+id, "", nil)
}

// Cancel asks a run to stop.
func (c Client) Cancel(ctx context.Context, id string) (run.View, error) {
	return call[run.View](ctx, c, http.MethodPost, "/v1/runs/"+id+"/cancel", "", nil)
}

// Reply is the text of a run's default output, or the JSON of any other.
func Reply(view run.View) string {
	if fields := contract.Fields(view.Output); len(fields) == 1 && fields["reply"] != nil {
		return contract.Text(fields["reply"])
	}
	indented, _ := json.MarshalIndent(view.Output, "", "  ") // It has been JSON before.
	return string(indented)
}

// Await polls until a run is done, or has one of the other statuses given.
func (c Client) Await(ctx context.Context, id string, or ...run.Status) (run.View, error) {
	return c.await(ctx, &Feed{RunID: id}, or...)
}

func call[Out any](ctx context.Context, c Client, method, path, key string, body any) (out Out, err error) {
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return out, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(payload))
	if err != nil {
		return out, err
	}
	caller, err := json.Marshal(c.Actor)
	if err != nil {
		return out, err
	}
	request.Header.Set(ActorHeader, string(caller))
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		err = json.NewDecoder(response.Body).Decode(&out)
		return out, err
	}
	var cause fault.Error
	if json.NewDecoder(response.Body).Decode(&cause) != nil || cause.Code == "" {
		return out, fmt.Errorf("%s answered %s", c.URL, response.Status)
	}
	return out, &cause
}
