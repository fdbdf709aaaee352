package dev

import (
	"encoding/json"
	"io"
	"net/http"

	"interlock/functions/approve/slackapp"
	"interlock/internal/base/loopback"
	"interlock/internal/local/harness"
	"interlock/shared/actor"
	"interlock/shared/client/api"
)

// ConsolePath is where the console is, beside the API.
const ConsolePath = "/console"

func (r *Runtime) serve(cfg Config, handlers harness.Harness) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle(slackapp.Route, slackapp.Handler(handlers.Approve.Slack))
	mux.Handle("POST /v1/subjects/erase", r.notingErasure(handlers.API))
	mux.Handle("/", handlers.API)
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

func callingAs(caller actor.Actor, next http.Handler) http.Handler {
	named, _ := json.Marshal(caller) // It is a plain struct.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(api.ActorHeader) == "" {
			r.Header.Set(api.ActorHeader, string(named))
		}
		next.ServeHTTP(w, r)
	})
}
