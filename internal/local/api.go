package local

import (
	"io"
	"net/http"

	"interlock/functions/api/routes"
	"interlock/functions/approve/slackapp"
	"interlock/internal/client"
	"interlock/internal/loopback"
)

func (r *Runtime) serve(cfg Config, slack http.Handler) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle(slackapp.Route, slack)
	api := routes.New(routes.Config{Desk: r.desk, Agents: cfg.Agents, Quotas: cfg.Quotas, Identify: client.CallerOf})
	mux.Handle("POST /v1/subjects/erase", r.notingErasure(api))
	mux.Handle("/", api)
	server, err := loopback.Serve(cfg.Listen, mux)
	if err == nil {
		r.URL, r.closers = server.URL(), append(r.closers, server.Close)
	}
	return err
}
