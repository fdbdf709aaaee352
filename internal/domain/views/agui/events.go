package agui

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/fault"
)

// Event has the fields of every type that is sent.
type Event struct {
	Type      string    `json:"type"`
	ThreadID  string    `json:"threadId,omitempty"`
	RunID     string    `json:"runId,omitempty"`
	MessageID string    `json:"messageId,omitempty"`
	Role      string    `json:"role,omitempty"`
	Delta     string    `json:"delta,omitempty"`
	Messages  []message `json:"messages,omitzero"`
	Snapshot  *state    `json:"snapshot,omitempty"`
	Outcome   *outcome  `json:"outcome,omitempty"`
	Message   string    `json:"message,omitempty"`
	Code      string    `json:"code,omitempty"`
}

type message struct {
	ID      string        `json:"id"`
	Role    views.Speaker `json:"role"`
	Content string        `json:"content"`
}

// state is what a front end can show beside the model's words.
type state struct {
	Actions   []actions.Entry `json:"actions"`
	HandedOff bool            `json:"handed_off"`
}

type outcome struct {
	Type       string      `json:"type"`
	Interrupts []interrupt `json:"interrupts,omitempty"`
}

type interrupt struct {
	ID             string          `json:"id"`
	Reason         string          `json:"reason"`
	Message        string          `json:"message"`
	ResponseSchema json.RawMessage `json:"responseSchema"`
	ExpiresAt      time.Time       `json:"expiresAt"`
	Metadata       action          `json:"metadata"`
}

type action struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

const responseSchema = `{"type":"object","properties":{"approved":{"type":"boolean"}},"required":["approved"]}`

// Started is the first event.
func (in Input) Started() Event {
	return Event{Type: "RUN_STARTED", ThreadID: in.ThreadID, RunID: in.RunID}
}

// Failed is the last event of a run that has no answer.
func Failed(cause *fault.Error) Event {
	return Event{Type: "RUN_ERROR", Message: cause.Message, Code: cause.Code}
}

// Finished is the last event of any other. Each open confirmation in the thread is an interrupt.
func (in Input) Finished(t views.Transcript) Event {
	ended := &outcome{Type: "success"}
	for _, m := range t.Messages {
		for _, a := range m.WaitingFor {
			if a.IsConfirmation() {
				ended.Type, ended.Interrupts = "interrupt", append(ended.Interrupts, interruptOf(a))
			}
		}
	}
	return Event{Type: "RUN_FINISHED", ThreadID: in.ThreadID, RunID: in.RunID, Outcome: ended}
}

// interruptOf puts the whole action in the message, which may be all that a stock front end shows.
func interruptOf(a run.Approval) interrupt {
	return interrupt{
		ID: a.ID, Reason: string(a.Kind), Message: strings.Join([]string{cmp.Or(a.Preview, a.Summary), a.Tool + " " + string(a.Arguments), a.Reason}, "\n"),
		ResponseSchema: json.RawMessage(responseSchema), ExpiresAt: cmp.Or(a.ClosesAt, a.ExpiresAt), Metadata: action{a.Tool, a.Arguments},
	}
}

// Snapshots replace the client's history and state with the stored ones. That is also the one way to take text back.
func Snapshots(t views.Transcript) []Event {
	messages, now := []message{}, &state{Actions: []actions.Entry{}, HandedOff: t.HandedOff}
	for _, m := range t.Messages {
		shown := message{ID: messageID(m), Role: m.Role, Content: m.Text}
		if m.Role == views.Harness {
			shown.Role = views.Assistant
		}
		for _, file := range m.Attachments {
			shown.Content += "\n[" + file.Name + "]"
		}
		messages, now.Actions = append(messages, shown), append(now.Actions, m.Actions...)
	}
	return []Event{{Type: "STATE_SNAPSHOT", Snapshot: now}, {Type: "MESSAGES_SNAPSHOT", Messages: messages}}
}

// messageID keeps the client's own ID for its message, so that a snapshot leaves that in its place.
func messageID(m views.Message) string {
	switch key := strings.SplitN(m.RequestID, ":", 3); {
	case m.Role == views.Assistant:
		return m.RunID + ":reply"
	case m.Role == views.Harness:
		return m.RunID + ":" + digest.Of(m.Text)[:8]
	case len(key) == 3 && strings.HasPrefix(m.RequestID, keyPrefix):
		return key[2]
	default:
		return m.RunID
	}
}

// Text is a message that is being sent.
type Text struct {
	id   string
	open bool
}

// TextOf returns the text in which a message is sent.
func TextOf(m views.Message) *Text { return &Text{id: messageID(m)} }

// Add starts the message if need be.
func (t *Text) Add(delta string) (events []Event) {
	if !t.open {
		t.open, events = true, []Event{{Type: "TEXT_MESSAGE_START", MessageID: t.id, Role: string(views.Assistant)}}
	}
	return append(events, Event{Type: "TEXT_MESSAGE_CONTENT", MessageID: t.id, Delta: delta})
}

// End returns nothing if the message was not started.
func (t *Text) End() []Event {
	if !t.open {
		return nil
	}
	t.open = false
	return []Event{{Type: "TEXT_MESSAGE_END", MessageID: t.id}}
}
