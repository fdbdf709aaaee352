package dev

import (
	"io"
	"net/http"

	"interlock/functions/api/routes"
	"interlock/functions/approve/slackapp"
	"interlock/internal/aws/gateway"
	"interlock/internal/base/loopback"
)

// ConsolePath is where the console is, beside the API.
const ConsolePath = "/console"

func (r *Runtime) serve(cfg Config, slack http.Handler) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle(slackapp.Route, slack)
	api := routes.New(routes.Config{Desk: r.desk, Agents: cfg.Agents, Quotas: cfg.Quotas, Identify: gateway.NamedCaller})
	mux.Handle("POST /v1/subjects/erase", r.notingErasure(api))
	mux.Handle("/", api)
	server, err := loopback.Serve(cfg.Listen, mux)
	if err != nil {
		return err
	}
	if r.URL, r.closers = server.URL(), append(r.closers, server.Close); cfg.Console != nil {
		mux.Handle(ConsolePath+"/", http.StripPrefix(ConsolePath, cfg.Console(r.URL)))
		mux.Handle("GET /{$}", http.RedirectHandler(ConsolePath+"/", http.StatusFound))
	}
	return nil
}
