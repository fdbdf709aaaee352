package contract

import (
	"encoding/json"
	"strconv"

	"interlock/shared/actor"
	"interlock/shared/digest"
)

// Argument returns a string argument's text, or any other's JSON. It is empty if there is none.
func Argument(arguments json.RawMessage, name string) string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &fields) // Arguments have passed their schema.
	text := string(fields[name])
	_ = json.Unmarshal(fields[name], &text) // What is not a string keeps its JSON form.
	return text
}

// Resource names what a write acts on. It is empty for a read.
func (c Contract) Resource(arguments json.RawMessage) string {
	if c.Effect == nil {
		return ""
	}
	return Argument(arguments, c.Effect.ResourceField)
}

// Digests returns what an approval is bound to, and the subject that it shares with
// the requester's other wordings of the same effect. A read has no ticket.
func (c Contract) Digests(requester actor.Actor, arguments json.RawMessage, ticket *Ticket) (exact, subject string) {
	effect, generation := string(arguments), 0
	if ticket != nil {
		effect, generation = ticket.Key, ticket.Generation
	}
	subject = digest.Of(requester.Tenant, requester.ID, c.Name, effect)
	return digest.Of(subject, strconv.Itoa(c.Version), string(arguments), strconv.Itoa(generation)), subject
}

// DownstreamKey is the idempotency key of every attempt at the effect.
func (t Ticket) DownstreamKey() string { return t.Key + "-" + strconv.Itoa(t.Generation) }

// OutcomeDigest is what a person's word on a call's attempt at an effect is bound to.
func (t Ticket) OutcomeDigest(call string) string {
	return digest.Of("outcome", t.Key, strconv.Itoa(t.Generation), call)
}
