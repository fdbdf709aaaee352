package core

import (
	"slices"

	"interlock/shared/fault"
	"interlock/shared/model"
	"interlock/shared/run"
)

// Turn is what later runs of a conversation see of one that has parked or ended:
// whole exchanges that end with the assistant. It is nil if they should see nothing.
func Turn(s *run.State) []model.Message {
	if s.Start == nil || s.Request.ConversationID == "" {
		return nil
	}
	if e := s.Ending; e != nil && (e.Reason == run.Refused || (e.Reason == run.Failed && e.Error.Category == fault.Validation)) {
		// Whatever was blocked or refused would be again, in every later turn.
		return []model.Message{
			message(model.User, note("A request was left out because it could not be answered. These were its effects."),
				model.Block{Text: model.Untrusted("effects", s.Effects())}),
			message(model.Assistant, note("No answer was given.")),
		}
	}
	messages := transcript(s)
	for i := range messages {
		// Signatures are bound to this run's prefix.
		messages[i].Blocks = slices.DeleteFunc(messages[i].Blocks, func(b model.Block) bool { return b.Reasoning != nil })
	}
	switch {
	case s.Ending == nil:
		return append(messages, message(model.Assistant, note("This request is waiting for approval.")))
	case messages[len(messages)-1].Role == model.User:
		return append(messages, message(model.Assistant, note("This request ended without an answer (%s).", s.Ending.Reason)))
	default:
		return messages
	}
}
