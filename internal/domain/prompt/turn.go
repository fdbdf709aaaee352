package prompt

import (
	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// Turn is what later runs of a conversation see of one that has parked or ended:
// whole exchanges that end with the assistant. It is nil if they should see nothing.
func (b Builder) Turn() *run.Turn {
	s := b.State
	if s.Start == nil || (s.Request.ConversationID == "" && !s.Request.Direct()) {
		return nil
	}
	b.hindsight, b.Memo = true, nil
	turn := &run.Turn{Memory: b.memoryOf(s.Steps), Recap: s.TurnsRecap}
	if e := s.Ending; e != nil && (s.Salvaged || e.Reason == run.Refused || (e.Reason == run.Failed && e.Error.Category == fault.Validation)) {
		// Whatever was blocked or refused would be again, in every later turn. A salvaged run has no whole exchanges.
		turn.Memory.Notes = builtin.Notes{}
		if s.Window.Refused != "" {
			turn.Recap = run.Recap{} // Older turns need not make room for a request that is left out.
		}
		turn.Messages = []model.Message{
			message(model.User, note("A request was left out because it could not be answered. These were its actions."), untrusted("record", turn.Memory)),
			message(model.Assistant, note("No answer was given.")),
		}
	} else if s.Request.Direct() {
		turn.Messages = []model.Message{
			message(model.User, note("Another agent made a call for the user."), untrusted("record", turn.Memory)),
			message(model.Assistant, note("The user was not sent a reply about this.")),
		}
	} else {
		turn.Memory.FirstRequest, turn.Messages = model.Clip(s.Opening.Input, maxRememberedBytes), b.closedTranscript()
	}
	if settled := b.settledRecords(); len(settled) > 0 {
		turn.Memory.Notes = builtin.Notes{} // Later turns' are newer.
		turn.Messages = append(turn.Messages,
			message(model.User, note("Later word has come of these actions. It replaces whatever was said of them before."), untrusted("record", settled)),
			message(model.Assistant, note("The user was not sent a reply about this.")))
	}
	return turn
}

// settledRecords are those of which word has come since their results.
func (b Builder) settledRecords() (records []run.ActionRecord) {
	for call := range b.State.AllCalls() {
		if call.Settlement != nil {
			records = append(records, b.memoryOfCall(call).Actions...)
		}
	}
	return records
}

func (b Builder) closedTranscript() []model.Message {
	messages := b.transcript()
	dropReasoning(messages) // Signatures are bound to this run's prefix.
	// A file that no model has read may be one that it refuses, and would then refuse in every later turn.
	leaveOutFiles(messages, "its request was not answered", func(model.File) bool { return len(b.State.Steps) > 0 })
	switch {
	case b.State.Ending == nil:
		return append(messages, message(model.Assistant, note("This request is waiting for approval.")))
	case b.State.Ending.Reason == run.HandedOff:
		return append(messages, message(model.Assistant, note("A person had the conversation here. You are asked again only once they have handed it back.")))
	case messages[len(messages)-1].Role == model.User:
		return append(messages, message(model.Assistant, note("This request ended without an answer (%s).", b.State.Ending.Reason)))
	default:
		return messages
	}
}
