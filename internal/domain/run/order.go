package run

import (
	"encoding/json"
	"time"

	"interlock/internal/base/strict"
	"interlock/internal/domain/model"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// Order is a call that no model of ours made. Its run puts that one call through the gate, and ends.
type Order struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Undoes is an effect's ID, if an operator has ordered its compensation.
	Undoes string `json:"undoes,omitempty"`
}

// Compensates reports whether an operator has ordered the run, to undo an effect.
func (r Request) Compensates() bool { return r.Order != nil && r.Order.Undoes != "" }

// Direct reports whether the run is an outside agent's call.
func (r Request) Direct() bool { return r.Order != nil && r.Order.Undoes == "" }

// DirectCall is what an outside agent asks for.
type DirectCall struct {
	Agent          string          `json:"agent"`
	Tool           string          `json:"tool"`
	Arguments      json.RawMessage `json:"arguments"`
	ConversationID string          `json:"conversation_id,omitempty"`
}

// directInput stands where an approver would read the requester's words.
const directInput = "[An outside agent made this call. It passed on no words of the user's.]"

// Request has the call's arguments in one spelling, so that a resend is the same request however it is spaced.
func (c DirectCall) Request(key string, caller actor.Actor) (Request, error) {
	var arguments map[string]any
	switch {
	case c.Tool == "":
		return Request{}, fault.New(fault.Validation, fault.CodeMissingField, `"tool" is required`)
	case len(c.Arguments) > maxTextBytes || strict.TooDeep(c.Arguments):
		return Request{}, fault.New(fault.Validation, fault.CodeTooLarge, `"arguments" is over %d bytes, or is nested more than %d deep`, maxTextBytes, strict.MaxDepth)
	case len(c.Arguments) == 0:
	case strict.Decode(c.Arguments, new(json.RawMessage)) != nil, strict.KeepNumbers(c.Arguments, &arguments) != nil:
		return Request{}, fault.New(fault.Validation, fault.CodeInvalidField, `"arguments" must be a JSON object in UTF-8, with no field given twice`)
	}
	order := &Order{Tool: c.Tool, Arguments: json.RawMessage("{}")}
	if arguments != nil {
		order.Arguments, _ = json.Marshal(arguments) // It has been JSON before.
	}
	return Request{Body: Body{Agent: c.Agent, Input: directInput, ConversationID: c.ConversationID}, RequestID: key, Actor: caller, Order: order}, nil
}

// applyOrder puts an order in the place of a model's reply. A later turn's model is shown that, so it has the redacted arguments.
func (s *State) applyOrder(order Order, at time.Time) {
	use := &model.ToolUse{ID: "order", Name: order.Tool, Input: order.Arguments}
	if s.Opening.Arguments != nil {
		use.Input = s.Opening.Arguments
	}
	s.applyReply(Answer{Reply: model.Reply{Stop: model.UseTools, Blocks: []model.Block{{ToolUse: use}}}}, at)
	s.Calls()[0].ordered = order.Arguments
}
