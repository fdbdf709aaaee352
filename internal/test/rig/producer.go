package rig

import (
	"interlock/internal/domain/principal"
	"interlock/shared/actor"
)

// Producer is the sender of what a rig delivers. Tests make up roles freely, so it may name any caller, as no listed principal can.
const Producer = "AROARIGPRODUCER"

// senders holds every other sender to principals.yaml.
type senders struct{ principal.Set }

func (s senders) MayName(sender string, caller actor.Actor) error {
	if sender == Producer {
		return nil
	}
	return s.Set.MayName(sender, caller)
}
