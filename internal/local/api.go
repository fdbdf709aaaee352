package local

import (
	"io"
	"net/http"

	"interlock/functions/api/routes"
	"interlock/functions/approve/slackapp"
	"interlock/internal/client"
	"interlock/internal/loopback"
	"interlock/shared/actor"
	"interlock/shared/fault"
	"interlock/shared/strict"
)

func (r *Runtime) serve(cfg Config, slack http.Handler) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle(slackapp.Route, slack)
	mux.Handle("/", routes.New(routes.Config{Desk: r.desk, Agents: cfg.Agents, Quotas: cfg.Quotas, Identify: identify}))
	server, err := loopback.Serve(cfg.Listen, mux)
	if err == nil {
		r.URL, r.closers = server.URL(), append(r.closers, server.Close)
	}
	return err
}

func identify(r *http.Request) (caller actor.Actor, err error) {
	header := r.Header.Get(client.ActorHeader)
	if header == "" {
		return caller, fault.New(fault.Usage, "unauthenticated", `name the caller in the %s header: {"id": "…", "tenant": "…"}`, client.ActorHeader)
	}
	if err := strict.Decode([]byte(header), &caller); err != nil {
		return caller, fault.New(fault.Usage, "unauthenticated", "%s: %s", client.ActorHeader, fault.From(err).Message)
	}
	return caller, nil
}
