package views

import (
	"fmt"
	"hash/crc32"
	"strconv"

	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// The types that a stream has beside the feed's.
const (
	// StreamText adds to the reply.
	StreamText run.EventKind = "text"
	// StreamDiscard takes back all the text so far.
	StreamDiscard run.EventKind = "discard"
	// StreamError ends a stream that can be resumed.
	StreamError run.EventKind = "error"
)

// StreamEvent is one of a run's server-sent events. One with no type only keeps the connection alive.
type StreamEvent struct {
	// ID resumes the stream after this event.
	ID    string        `json:"-"`
	Type  run.EventKind `json:"type"`
	Delta string        `json:"delta,omitempty"`
	// Aside is set on a discard of words that the model said on its way to a call.
	Aside bool `json:"aside,omitempty"`
	*FeedEvent
}

// Cursor is all that a client has been sent, and so is an event's ID. It knows the text only by its length and checksum,
// which is enough to tell whether another text continues it. So a server keeps nothing for a client that may come back.
type Cursor struct {
	// Seq is the number of the feed's latest event.
	Seq    int
	length int
	sum    uint32
}

// ParseCursor reads an event's ID. Empty is the start.
func ParseCursor(id string) (c Cursor, err error) {
	_, _ = fmt.Sscanf(id, "%d.%d.%x", &c.Seq, &c.length, &c.sum) // It is checked by writing it back.
	if (id != "" && id != c.withText() && id != strconv.Itoa(c.Seq)) || c.Seq < 0 || c.length < 0 {
		return c, fault.New(fault.Validation, fault.CodeInvalidField, "Last-Event-ID must be the id of one of the stream's events")
	}
	return c, nil
}

func (c *Cursor) withText() string { return fmt.Sprintf("%d.%d.%x", c.Seq, c.length, c.sum) }

// Show returns the events that leave a client with exactly this text.
func (c *Cursor) Show(text string) (events []StreamEvent) {
	if len(text) < c.length || crc32.ChecksumIEEE([]byte(text[:c.length])) != c.sum {
		c.length, c.sum = 0, 0
		events = append(events, StreamEvent{ID: c.withText(), Type: StreamDiscard})
	}
	if delta := text[c.length:]; delta != "" {
		c.length, c.sum = len(text), crc32.ChecksumIEEE([]byte(text))
		events = append(events, StreamEvent{ID: c.withText(), Type: StreamText, Delta: delta})
	}
	return events
}

// Follow returns the events for the journal's next. Whatever ends a model call takes its text back, unless it is the answer.
// That is completed, or put right, just before the run finishes.
func (c *Cursor) Follow(seq int, e run.Event) (events []StreamEvent) {
	switch answers := e.Replied != nil && e.Replied.Flaw == "" && e.Replied.Stop.Final(); {
	case e.Finished != nil:
		reply, _ := run.ReplyIn(e.Finished.Output)
		events = c.Show(reply)
	case !answers && e.Referred == nil && e.Settled == nil: // Those two can follow the end.
		events = c.Show("")
		if len(events) > 0 {
			events[0].Aside = e.Replied != nil && e.Replied.MakesCalls()
		}
	}
	c.Seq = seq
	feed := FeedEventOf(seq, e)
	event := StreamEvent{ID: strconv.Itoa(seq), Type: feed.Type, FeedEvent: &feed}
	if c.length > 0 {
		event.ID = c.withText()
	}
	return append(events, event)
}
