// Package remote lends one table of the embedded store to a tool's process,
// since only one process can open the file.
package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"interlock/internal/state/store"
)

// ReadOnly serves only a table's Get.
func ReadOnly(table store.Store) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("POST /get", serve(table.Get))
	return mux
}

// Handler serves table. Whoever mounts it decides who may reach it.
func Handler(table store.Store) http.Handler {
	mux := ReadOnly(table)
	mux.Handle("POST /range", serve(table.Range))
	mux.Handle("POST /due", serve(table.Due))
	mux.Handle("POST /commit", serve(func(ctx context.Context, writes []store.Write) (struct{}, error) {
		return struct{}{}, table.Commit(ctx, writes...)
	}))
	return mux
}

func serve[In, Out any](operation func(context.Context, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		switch out, err := operation(r.Context(), in); {
		case errors.Is(err, store.ErrConflict):
			w.WriteHeader(http.StatusConflict)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			_ = json.NewEncoder(w).Encode(out) // The client notices a cut answer.
		}
	}
}

type client struct {
	url  string
	http *http.Client
}

// New returns the table that a Handler serves at url.
func New(url string) store.Store {
	return client{url: url, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
}

func (c client) Get(ctx context.Context, key store.Key) (store.Item, error) {
	return call[store.Item](ctx, c, "/get", key)
}

func (c client) Range(ctx context.Context, query store.Query) ([]store.Item, error) {
	return call[[]store.Item](ctx, c, "/range", query)
}

func (c client) Due(ctx context.Context, by time.Time) ([]store.Item, error) {
	return call[[]store.Item](ctx, c, "/due", by)
}

func (c client) Commit(ctx context.Context, writes ...store.Write) error {
	_, err := call[struct{}](ctx, c, "/commit", writes)
	return err
}

func call[Out, In any](ctx context.Context, c client, path string, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+path, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return out, errors.Unwrap(err) // The URL holds the token.
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	switch {
	case err != nil:
		return out, err
	case response.StatusCode == http.StatusConflict:
		return out, store.ErrConflict
	case response.StatusCode != http.StatusOK:
		return out, fmt.Errorf("remote store: %s", bytes.TrimSpace(body))
	}
	err = json.Unmarshal(body, &out)
	return out, err
}
