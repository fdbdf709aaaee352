package contract

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/digest"
	"interlock/shared/actor"
	"interlock/shared/money"
)

// Fields splits an object. It is empty for anything else.
func Fields(object json.RawMessage) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(object, &fields)
	return fields
}

// Argument returns a string field's text, or any other's JSON. It is empty if there is none.
func Argument(arguments json.RawMessage, name string) string { return Text(Fields(arguments)[name]) }

// Text returns a string's text, or any other value's JSON.
func Text(value json.RawMessage) string {
	text := string(value)
	_ = json.Unmarshal(value, &text) // What is not a string keeps its JSON form.
	return text
}

// Resource names what a write acts on. It is empty for a read.
func (c Contract) Resource(arguments json.RawMessage) string {
	if c.Effect == nil {
		return ""
	}
	return Argument(arguments, c.Effect.ResourceField)
}

// Harmless returns the arguments that hold neither model text nor anything redacted.
func (c Contract) Harmless(arguments json.RawMessage) map[string]json.RawMessage {
	fields := Fields(arguments)
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool {
		return c.Input.Document().Properties[name] == nil || within(c.ModelText, name) || within(c.Data.Redacted, name) || name == c.PasswordField()
	})
	return fields
}

// PasswordField names the argument that takes a password of the user's choosing. It is empty if there is none.
func (c Contract) PasswordField() string {
	for _, name := range []string{"new_password", "newPassword", "password"} {
		if c.Input != nil && KindOf(c.Input.Document().Properties[name]) == "string" {
			return name
		}
	}
	return ""
}

// Describe names a call in a few words that no model wrote, such as "refund_payment of 12.00 GBP on pi_1".
func (c Contract) Describe(name string, arguments json.RawMessage) string {
	if c.Effect == nil {
		return name
	}
	fields := c.Harmless(arguments)
	if amount, currency := c.Money(fields); amount >= 0 && currency != "" {
		name += " of " + money.Format(amount, currency)
	}
	if resource := Text(fields[c.Effect.ResourceField]); resource != "" {
		name += fmt.Sprintf(" on %.100s", resource)
	}
	return name
}

// Identify derives a write's effect key and resource from normalized arguments.
// Neither depends on the call, the wording or the time, so a re-planned call has the same.
func (c Contract) Identify(caller actor.Actor, arguments json.RawMessage) Ticket {
	fields := Fields(arguments)
	resource := fields[c.Effect.ResourceField]
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return !slices.Contains(c.Effect.KeyFields, name) })
	sorted, _ := json.Marshal(fields) // It has been JSON before.
	parts := []string{caller.Tenant, c.Name, string(sorted)}
	if c.Effect.Scope == PerCaller {
		parts = append(parts, caller.ID)
	}
	return Ticket{Key: digest.Of(parts...), Resource: digest.Of(caller.Tenant, string(resource))}
}

// Digests returns what an approval is bound to, and the subject that it shares with
// the requester's other wordings of the same effect. A read has no ticket.
func (c Contract) Digests(requester actor.Actor, arguments json.RawMessage, ticket *Ticket) (exact, subject string) {
	if ticket == nil {
		ticket = &Ticket{Key: string(arguments)}
	}
	subject = digest.Of(requester.Tenant, requester.ID, c.Name, ticket.Key)
	parts := []string{subject, strconv.Itoa(c.Version), string(arguments), strconv.Itoa(ticket.Generation)}
	if ticket.Pinned != "" {
		parts = append(parts, ticket.Pinned)
	}
	return digest.Of(parts...), subject
}

// PreviewID names what a bulk tool's dry run found.
func (t Ticket) PreviewID() string { return digest.Of("preview", t.Key, t.Pinned) }

// DownstreamKey is the idempotency key of every attempt at the effect.
func (t Ticket) DownstreamKey() string { return t.Key + "-" + strconv.Itoa(t.Generation) }

// TicketOf returns the key and the generation that a downstream key is made of.
func TicketOf(downstreamKey string) Ticket {
	key, digits, _ := strings.Cut(downstreamKey, "-")
	generation, _ := strconv.Atoi(digits) // What is no such key names no entry.
	return Ticket{Key: key, Generation: generation}
}

// OutcomeDigest is what a person's word on a call's attempt at an effect is bound to.
func (t Ticket) OutcomeDigest(call string) string {
	return digest.Of("outcome", t.Key, strconv.Itoa(t.Generation), call)
}
