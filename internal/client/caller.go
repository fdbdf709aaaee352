package client

import (
	"net/http"

	"interlock/shared/actor"
	"interlock/shared/fault"
	"interlock/shared/strict"
)

// ActorHeader names the caller, on loopback alone.
const ActorHeader = "X-Interlock-Actor"

// CallerOf is the server's side of that header.
func CallerOf(r *http.Request) (caller actor.Actor, err error) {
	header := r.Header.Get(ActorHeader)
	if header == "" {
		return caller, fault.New(fault.Usage, "unauthenticated", `name the caller in the %s header: {"id": "…", "tenant": "…"}`, ActorHeader)
	}
	if err := strict.Decode([]byte(header), &caller); err != nil {
		return caller, fault.New(fault.Usage, "unauthenticated", "%s: %s", ActorHeader, fault.From(err).Message)
	}
	return caller, nil
}
