package views

import (
	"cmp"
	"slices"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/run"
	"interlock/shared/actor"
)

// Transcript is a conversation as its caller reads it.
type Transcript struct {
	ID string `json:"id"`
	// HandedOff is set while a person has it, and the agent is silent.
	HandedOff bool      `json:"handed_off"`
	Messages  []Message `json:"messages"`
}

// Speaker is whose words a message is.
type Speaker string

// The speakers. The harness speaks for a run that waits, or that has ended with no answer.
const (
	User      Speaker = "user"
	Assistant Speaker = "assistant"
	Harness   Speaker = "harness"
)

// Message is a request, or what there is to read of its answer.
type Message struct {
	Role      Speaker    `json:"role"`
	Text      string     `json:"text"`
	At        time.Time  `json:"at"`
	RunID     string     `json:"run_id"`
	RequestID string     `json:"request_id"`
	Status    run.Status `json:"status"`
	// Attachments go with a request, and the rest with an answer.
	Attachments []attachment.File `json:"attachments,omitempty"`
	Reason      run.Reason        `json:"reason,omitempty"`
	Actions     []actions.Entry   `json:"actions,omitempty"`
	WaitingFor  []run.Approval    `json:"waiting_for,omitempty"`
}

// Exchange is a run's messages. One that is at work has only its request, and a shadow run's reply is left out.
func Exchange(request run.Request, view run.View, stoppedAt time.Time) []Message {
	asked := Message{Role: User, Text: request.Input, At: view.CreatedAt, RunID: view.ID, RequestID: request.RequestID, Status: view.Status}
	answer := asked
	asked.Attachments = request.Files
	answer.Role, answer.Text, answer.At = Harness, view.Notice, cmp.Or(stoppedAt, asked.At)
	answer.Reason, answer.Actions = view.Reason, view.Actions
	for _, approval := range view.WaitingFor {
		approval.Thread = run.Thread{} // The transcript has it all.
		answer.WaitingFor = append(answer.WaitingFor, approval)
	}
	if view.Reason == run.FinalAnswer && view.Mode != run.Shadow {
		answer.Role, answer.Text = Assistant, view.Reply()
	}
	if answer.Text == "" {
		return []Message{asked}
	}
	return []Message{asked, answer}
}

// InOrder sorts the messages by time, so that an answer which came hours later comes last.
func (t Transcript) InOrder() Transcript {
	slices.SortStableFunc(t.Messages, func(a, b Message) int { return a.At.Compare(b.At) })
	return t
}

// Notice is what a caller can be told of a run that has no answer to read. No model has a part in it, so it is true.
func Notice(view run.View) string {
	var lead string
	switch {
	case view.Mode == run.Shadow && view.Status == run.Done:
		lead = "The agent is in shadow mode. Nothing was done, nobody was asked, and its reply is not for its caller."
	case view.Removed != "", view.Reason == run.FinalAnswer, view.Status == run.Queued, view.Status == run.Running:
		return ""
	case slices.ContainsFunc(view.WaitingFor, run.Approval.IsConfirmation):
		lead = "This needs your confirmation."
	case len(view.WaitingFor) > 0:
		lead = "A person has to approve this. The answer will follow here."
	case view.Status == run.Waiting:
		lead = "This is delayed, and will go on by itself."
	case view.Reason == run.HandedOff:
		lead = "This conversation has been passed to a person."
	case view.Reason == run.Cancelled:
		lead = "This request was cancelled."
	case view.Reason == run.NeedsHuman:
		lead = "This request ended before its outcome was known, and a person was asked to check."
	default:
		lead = "This request could not be answered."
	}
	for i := 0; i < len(view.Actions) && view.Status == run.Waiting; i++ { // Once a run has ended, only its actions may change.
		lead += "\n" + view.Actions[i].Summary
	}
	return lead
}

// HandOff is a conversation that an agent has passed to a person. Its ID is that of the run which did so.
type HandOff struct {
	ID             string      `json:"id"`
	Agent          string      `json:"agent"`
	ConversationID string      `json:"conversation_id,omitempty"`
	Caller         actor.Actor `json:"caller"`
	At             time.Time   `json:"at"`
	run.HandOff
	// Open is set until it is handed back.
	Open bool `json:"open"`
	// Actions and Messages are the conversation's latest. A list leaves them out.
	Actions  []actions.Entry `json:"actions,omitzero"`
	Messages []Message       `json:"messages,omitzero"`
}
