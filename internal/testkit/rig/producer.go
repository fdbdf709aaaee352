package rig

import (
	"interlock/shared/actor"
	"interlock/shared/principal"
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
