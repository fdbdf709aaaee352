package tool

import (
	"encoding/json"
	"fmt"
	"time"

	"interlock/internal/domain/run"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// openEndedFor bounds the resends of a request that the downstream may finish later, since it may only replay that answer.
const openEndedFor = 30 * time.Minute

type state string

const (
	unused state = ""
	// pending: the intent is recorded and the resource locked. Anything may have happened.
	pending   state = "pending"
	succeeded state = "succeeded"
	rejected  state = "rejected"
	// released: nothing happened, and the generation may be tried again.
	released state = "released"
)

// entry is one generation of one effect key.
type entry struct {
	State     state           `json:"state"`
	Tool      string          `json:"tool"`
	Ticket    contract.Ticket `json:"ticket"`
	Call      string          `json:"call"`
	Actor     actor.Actor     `json:"actor"`
	Arguments json.RawMessage `json:"arguments"`

	// Attempts are those of this intent. Earlier are those of the intents that were released before it.
	Attempts    int       `json:"attempts"`
	Earlier     int       `json:"earlier,omitempty"`
	FirstSentAt time.Time `json:"first_sent_at"`
	// SendDeadline is the last moment at which any attempt so far can be sent.
	SendDeadline time.Time `json:"send_deadline"`
	// OpenEnded is set once the downstream has said that it may finish later, or has been seen half way.
	OpenEnded   bool      `json:"open_ended,omitempty"`
	OpenEndedAt time.Time `json:"open_ended_at,omitzero"`
	// Refused is set once the downstream has shown that no resend can succeed.
	Refused bool `json:"refused,omitempty"`
	// Errored is the downstream's last word, which becomes a refusal if the effect is not found.
	Errored string `json:"errored,omitempty"`
	// RequestedAt is when the user asked for it.
	RequestedAt time.Time `json:"requested_at,omitzero"`
	// Left is a digest of the facts just after a write that sets state.
	Left string `json:"left,omitempty"`

	Outcome   contract.Outcome `json:"outcome,omitzero"`
	SettledAt time.Time        `json:"settled_at,omitzero"`

	rev string
}

func (e entry) available() bool { return e.State == unused || e.State == released }

func (e entry) erased() bool { return e.Actor.ID == "" }

// stamp adds the ID of the latest attempt to a response for the call that made it.
func (e entry) stamp(response contract.Response, call string) contract.Response {
	if e.Call == call {
		response.Attempt = fmt.Sprintf("%s.%d", e.Ticket.DownstreamKey(), e.Earlier+e.Attempts)
	}
	return response
}

// next returns the generation for a new effect, given that e is the latest.
func (e entry) next() int {
	if e.State == succeeded || e.State == rejected {
		return e.Ticket.Generation + 1 // The downstream would replay the old answer under the old key.
	}
	return e.Ticket.Generation
}

// outcomeFor is what a call is told about an entry that it cannot advance.
func (e entry) outcomeFor(call string) contract.Outcome {
	switch own := e.Call == call; {
	case own && (e.State == succeeded || e.State == rejected):
		return e.Outcome
	case e.State == succeeded:
		first := e.Outcome
		first.Status, first.EffectID, first.AppliedAt = contract.AlreadyApplied, run.EffectOfCall(e.Call), e.SettledAt.UTC()
		return first
	default:
		return ticketVoid()
	}
}

func ticketVoid() contract.Outcome {
	return contract.Retry(fault.Conflict, contract.CodeTicketVoid, "the resource changed after this call was checked, so it was not sent")
}

type remedy int

const (
	wait remedy = iota
	resend
	release
	askPerson
)

// afterSilence decides what to do with a pending entry that the downstream did
// not know of at askedAt. With wait, it also says until when.
func (e entry) afterSilence(c contract.Contract, askedAt time.Time, mayResend bool) (remedy, time.Time) {
	silenceCounts := e.silenceCounts(c)
	settled := e.SendDeadline.Add(millis(c.Effect.SettleMS) + run.MaxSkew) // Another instance may have set the deadline.
	// The key must outlast the look-up and then the send.
	keyHolds := e.keyHolds(c, askedAt.Add(2*millis(c.TimeoutMS)))
	hopeless := e.Refused || (e.OpenEnded && !askedAt.Before(e.OpenEndedAt.Add(openEndedFor)))
	switch {
	case askedAt.Before(e.SendDeadline):
		return wait, e.SendDeadline
	case silenceCounts && !askedAt.Before(settled):
		return release, time.Time{}
	case mayResend && keyHolds && !hopeless:
		return resend, time.Time{}
	case silenceCounts:
		return wait, settled
	default:
		return askPerson, time.Time{}
	}
}

// silenceCounts reports whether not finding the effect can ever prove that it did not happen.
func (e entry) silenceCounts(c contract.Contract) bool { return c.Effect.SettleMS > 0 && !e.OpenEnded }

func (e *entry) leaveOpen(now time.Time) {
	if !e.OpenEnded {
		e.OpenEnded, e.OpenEndedAt = true, now
	}
}

// keyHolds reports whether the downstream will still know the entry's key at a time.
func (e entry) keyHolds(c contract.Contract, at time.Time) bool {
	return at.Before(e.FirstSentAt.Add(millis(c.Effect.DownstreamKeyMS) - run.MaxSkew))
}

func millis(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }
