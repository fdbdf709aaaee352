package run

import (
	"encoding/json"
	"time"

	"interlock/internal/domain/model"
	"interlock/internal/domain/notes"
	"interlock/internal/domain/origin"
	"interlock/shared/contract"
)

// Event is one fact in a run's journal. Exactly one of its pointers is set, except for those that are said to go with another.
type Event struct {
	At time.Time `json:"at"`
	// Took is how long a worker was busy before the event. Outages aside, it adds up to the run's active time.
	Took time.Duration `json:"took,omitempty"`
	// Call is the call of the latest reply that the event is about, counted from 1.
	Call int `json:"call,omitempty"`
	// Step is set if that call is of an earlier reply.
	Step int `json:"step,omitempty"`
	// Version is that of the contract which the call was held to.
	Version int `json:"version,omitempty"`
	// Attempt is the tool's name for its latest send of the call's effect.
	Attempt string `json:"attempt,omitempty"`
	Shown   Shown  `json:"shown,omitzero"`
	// Arrival goes with Accepted, and Invoked with a tool's answer. Only the trace reads them.
	Arrival Arrival     `json:"arrival,omitzero"`
	Invoked *Invocation `json:"invoked,omitempty"`

	Accepted *Request `json:"accepted,omitempty"`
	Started  *Start   `json:"started,omitempty"`
	// Recovered marks a worker taking over from one that died.
	Recovered *struct{} `json:"recovered,omitempty"`
	Parked    *struct{} `json:"parked,omitempty"`
	Held      *Hold     `json:"held,omitempty"`
	Released  *struct{} `json:"released,omitempty"`
	Stopping  *Ending   `json:"stopping,omitempty"`
	Salvaged  *Salvage  `json:"salvaged,omitempty"`
	Finished  *Ending   `json:"finished,omitempty"`

	// Asked is durable before the model is called, so a lost reply still counts.
	Asked   *Attempt      `json:"asked,omitempty"`
	Replied *Answer       `json:"replied,omitempty"`
	Failed  *ModelFailure `json:"failed,omitempty"`
	// Compacted takes the place of Replied when a summary was asked for.
	Compacted *Compaction `json:"compacted,omitempty"`
	// Fallback goes with those four. It is the ID of the fallback model, if the call was to that.
	Fallback string `json:"fallback,omitempty"`

	// Ruled is durable before the call is executed.
	Ruled    *Ruling           `json:"ruled,omitempty"`
	Decided  *Decision         `json:"decided,omitempty"`
	Deferred *Deferral         `json:"deferred,omitempty"`
	Resolved *contract.Outcome `json:"resolved,omitempty"`
	Screened *model.Screening  `json:"screened,omitempty"`

	// Repeated turns a request for a repeat into the call that it stands for.
	Repeated *Repetition `json:"repeated,omitempty"`
	// Withdrawn is committed by the run that takes the call back.
	Withdrawn *struct{} `json:"withdrawn,omitempty"`
	// Joined is committed by a run that asks for the same state while the call waits for a person. It is when that run was requested.
	Joined *time.Time `json:"joined,omitempty"`
	// Delegated is the ID of a sub-agent's run, which is made in the same commit.
	Delegated *string `json:"delegated,omitempty"`
	// Returned goes with Resolved or Settled.
	Returned *Return `json:"returned,omitempty"`
	// Noted and Recalled go with the Resolved of a call that changed the notes about the caller, or read them.
	Noted    *notes.Change    `json:"noted,omitempty"`
	Recalled *origin.Evidence `json:"recalled,omitempty"`

	// Referred puts an uncertain write to a person.
	Referred *Approval `json:"referred,omitempty"`
	// Settled is later word of a write or a sub-agent. Only these two, and Salvaged, can follow Finished.
	Settled *Settlement `json:"settled,omitempty"`
}

// Arrival is when a request reached API Gateway or the queue.
type Arrival struct {
	At time.Time `json:"at,omitzero"`
	// Route is empty for the queue.
	Route string `json:"route,omitempty"`
}

// Invocation is one request to a tool.
type Invocation struct {
	Op   contract.Op   `json:"op"`
	Took time.Duration `json:"took"`
}

// Hold is why a run is kept from going on: a pause, a quota or a passing failure.
type Hold struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Retrying is set for a passing failure, which the run tries again about once a minute.
	Retrying bool `json:"retrying,omitempty"`
}

// Repetition is the call that a repeat stands for.
type Repetition struct {
	Repeat
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Key is the downstream key of the effect that it repeats.
	Key string `json:"key"`
}

// Settlement is the ledger's latest word on a write that was referred, or that could still fail.
type Settlement struct {
	contract.Outcome
	// Decision is nil if the tool found out before anyone answered.
	Decision *Decision `json:"decision,omitempty"`
}

// Start fixes what the run works from.
type Start struct {
	// Spec is the hash that the run's Spec is stored under.
	Spec       string     `json:"spec"`
	Provenance Provenance `json:"provenance"`
	// Turns is how much of the conversation came before.
	Turns int `json:"turns,omitempty"`
	// Removed is how many of those turns had expired or been erased.
	Removed int `json:"removed,omitempty"`
	// Salt makes its placeholders, and is the same throughout a conversation.
	Salt string `json:"salt,omitempty"`
}

// Deferral puts a call off. A Rejected call goes through the gate again; an
// Uncertain one keeps its ticket.
type Deferral struct {
	contract.Outcome
	RetryAt time.Time `json:"retry_at"`
	// Expected is a wait that the ledger bounds, so it is not counted against the call.
	Expected bool `json:"expected,omitempty"`
	// Begun is set if the tool itself is uncertain, and so has recorded an intent under the ticket.
	Begun bool `json:"begun,omitempty"`
}

// EventKind says which of an Event's pointers is set. Its values are the types of the feed.
// A switch on it has no default, so that the linter names each place that a new kind must be added to.
type EventKind string

// The kinds.
const (
	EventSalvaged  EventKind = "salvaged"
	EventAccepted  EventKind = "accepted"
	EventStarted   EventKind = "started"
	EventRecovered EventKind = "recovered"
	EventParked    EventKind = "waiting"
	EventHeld      EventKind = "held"
	EventReleased  EventKind = "released"
	EventStopping  EventKind = "stopping"
	EventFinished  EventKind = "finished"
	EventAsked     EventKind = "model_asked"
	EventReplied   EventKind = "model_replied"
	EventFailed    EventKind = "model_failed"
	EventCompacted EventKind = "compacted"
	EventRuled     EventKind = "call_ruled"
	EventDecided   EventKind = "call_decided"
	EventDeferred  EventKind = "call_deferred"
	EventResolved  EventKind = "call_resolved"
	EventScreened  EventKind = "call_screened"
	EventRepeated  EventKind = "call_repeats"
	EventWithdrawn EventKind = "call_withdrawn"
	EventJoined    EventKind = "call_joined"
	EventDelegated EventKind = "call_delegated"
	EventReferred  EventKind = "effect_referred"
	EventSettled   EventKind = "effect_settled"
)

// Kind is empty unless exactly one of the pointers is set.
func (e Event) Kind() EventKind {
	var kind EventKind
	for _, field := range [...]struct {
		kind EventKind
		set  bool
	}{
		{EventSalvaged, e.Salvaged != nil},
		{EventAccepted, e.Accepted != nil},
		{EventStarted, e.Started != nil},
		{EventRecovered, e.Recovered != nil},
		{EventParked, e.Parked != nil},
		{EventHeld, e.Held != nil},
		{EventReleased, e.Released != nil},
		{EventStopping, e.Stopping != nil},
		{EventFinished, e.Finished != nil},
		{EventAsked, e.Asked != nil},
		{EventReplied, e.Replied != nil},
		{EventFailed, e.Failed != nil},
		{EventCompacted, e.Compacted != nil},
		{EventRuled, e.Ruled != nil},
		{EventDecided, e.Decided != nil},
		{EventDeferred, e.Deferred != nil},
		{EventResolved, e.Resolved != nil},
		{EventScreened, e.Screened != nil},
		{EventRepeated, e.Repeated != nil},
		{EventWithdrawn, e.Withdrawn != nil},
		{EventJoined, e.Joined != nil},
		{EventDelegated, e.Delegated != nil},
		{EventReferred, e.Referred != nil},
		{EventSettled, e.Settled != nil},
	} {
		if field.set && kind != "" {
			return ""
		} else if field.set {
			kind = field.kind
		}
	}
	return kind
}
