// Package client calls the API, of a local runtime or of a stack.
package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// Client is one caller of one server.
type Client struct {
	URL string
	// Actor is whom it names. The zero value names nobody, and is whoever HTTP authenticates as.
	Actor actor.Actor
	// HTTP is nil for a local runtime.
	HTTP *http.Client
}

// PollEvery is how long to wait between two looks at something. A stack charges for each.
func (c Client) PollEvery() time.Duration {
	if c.HTTP != nil {
		return 500 * time.Millisecond
	}
	return 50 * time.Millisecond
}

// Caller returns who the server takes the client to be.
func (c Client) Caller(ctx context.Context) (actor.Actor, error) {
	return call[actor.Actor](ctx, c, http.MethodGet, "/v1/caller", "", nil)
}

// Create starts a run, or finds the one that key has already started.
func (c Client) Create(ctx context.Context, key string, body run.Body) (run.View, error) {
	return call[run.View](ctx, c, http.MethodPost, "/v1/runs", key, body)
}

// Get returns a run.
func (c Client) Get(ctx context.Context, id string) (run.View, error) {
	return call[run.View](ctx, c, http.MethodGet, "/v1/runs/"+url.PathEscape(id), "", nil)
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
	return c.await(ctx, &Feed{RunID: id}, func(view run.View) bool { return slices.Contains(or, view.Status) })
}
