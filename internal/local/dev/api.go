package dev

import (
	"crypto/rand"
	"io"
	"net/http"

	"interlock/functions/api/routes"
	"interlock/functions/approve/slackapp"
	"interlock/internal/base/loopback"
	"interlock/internal/local/harness"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/client/api"
)

// These are where the pages are, beside the API.
const (
	ConsolePath = "/console"
	ChatPath    = "/chat"
)

func (r *Runtime) serve(cfg Config, handlers harness.Harness) error {
	forPages, err := routes.AllowOrigins(handlers.API, cfg.Origins)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", r.health)
	mux.Handle(slackapp.Route, slackapp.Handler(handlers.Approve.Slack))
	mux.Handle("POST /v1/subjects/erase", r.notingErasure(forPages))
	mux.Handle("/", forPages)
	if cfg.Chat != nil {
		mux.Handle(ChatPath+"/", http.StripPrefix(ChatPath, cfg.Chat))
	}
	if cfg.MCPCaller.ID != "" {
		mux.Handle(api.MCPPath, callingAs(cfg.MCPCaller, handlers.API))
	}
	server, err := loopback.Serve(cfg.Listen, mux)
	if err != nil {
		return err
	}
	r.URL, r.closers = server.URL(), append(r.closers, server.Close)
	if cfg.Console != nil {
		mux.Handle(ConsolePath+"/", http.StripPrefix(ConsolePath, cfg.Console(r.URL)))
		mux.Handle("GET /{$}", http.RedirectHandler(ConsolePath+"/", http.StatusFound))
	}
	return nil
}

// health writes more than most commits do, since a full disk can still have room for a few bytes.
func (r *Runtime) health(w http.ResponseWriter, request *http.Request) {
	const probeBytes = 256 << 10
	probe := store.Item{Key: store.Key{Partition: "settings", Sort: "health"}, Rev: rand.Text(), Value: make([]byte, probeBytes)}
	if err := r.db.Table("local").Commit(request.Context(), store.Write{Item: probe, IfRev: store.Any}); err != nil {
		http.Error(w, "the store cannot be written: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func callingAs(caller actor.Actor, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(api.ActorHeader) == "" {
			r.Header.Set(api.ActorHeader, api.Naming(caller))
		}
		next.ServeHTTP(w, r)
	})
}
