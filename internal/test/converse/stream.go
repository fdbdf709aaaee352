package converse

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/aws/smithy-go/eventstream"
)

// Streaming is how a reply goes to ConverseStream. With the zero value it goes at once, a few characters at a time.
type Streaming struct {
	// Size is the characters in each chunk.
	Size int
	// Before is called before each chunk, with all the text and input so far. It can wait, or break the stream.
	Before func(sent string) Break
}

// Break ends a stream early: by Hangup, or with the exception of that name. Empty goes on.
type Break string

// Hangup ends a stream with no word.
const Hangup Break = "hangup"

// Streamed returns the response with a way to stream it.
func (r Response) Streamed(size int, before func(sent string) Break) Response {
	r.Streaming = Streaming{Size: size, Before: before}
	return r
}

type object = map[string]any

// streamer writes AWS's event stream.
type streamer struct {
	Streaming
	w     http.ResponseWriter
	sent  string
	broke bool
}

// Stream writes a reply, with its blocks and usage as they are.
func Stream(w http.ResponseWriter, response Response) {
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	s := &streamer{Streaming: response.Streaming, w: w}
	s.event("messageStart", object{"role": "assistant"})
	for i, block := range response.Content {
		s.block(i, block)
		s.event("contentBlockStop", object{"contentBlockIndex": i})
	}
	s.pause()
	s.event("messageStop", object{"stopReason": response.Stop})
	s.event("metadata", object{"usage": response.Usage, "metrics": object{"latencyMs": 1}})
}

func (s *streamer) block(i int, block Block) {
	delta := func(delta object) { s.event("contentBlockDelta", object{"contentBlockIndex": i, "delta": delta}) }
	switch use, thought := block.ToolUse, block.Reasoning; {
	case block.Text != nil:
		s.chunks(*block.Text, func(text string) { delta(object{"text": text}) })
	case use != nil:
		s.event("contentBlockStart", object{"contentBlockIndex": i, "start": object{"toolUse": ToolUse{ID: use.ID, Name: use.Name, Type: use.Type}}})
		s.chunks(string(use.Input), func(text string) { delta(object{"toolUse": object{"input": text}}) })
	case thought != nil && thought.Signed != nil:
		s.chunks(thought.Signed.Text, func(text string) { delta(object{"reasoningContent": object{"text": text}}) })
		delta(object{"reasoningContent": object{"signature": thought.Signed.Signature}})
	case thought != nil:
		for part := range slices.Chunk(thought.Redacted, s.size()) {
			delta(object{"reasoningContent": object{"redactedContent": part}})
		}
	}
}

func (s *streamer) size() int { return cmp.Or(s.Size, 48) }

// chunks sends a long text in larger ones, unless a size was asked for.
func (s *streamer) chunks(text string, send func(string)) {
	for chunk := range slices.Chunk([]rune(text), cmp.Or(s.Size, max(s.size(), len(text)/16))) {
		s.pause()
		send(string(chunk))
		s.sent += string(chunk)
	}
}

func (s *streamer) pause() {
	if s.Before == nil || s.broke {
		return
	}
	_ = http.NewResponseController(s.w).Flush() // The client may have gone.
	how := s.Before(s.sent)
	if how != "" && how != Hangup {
		s.write("exception", string(how), object{"message": "a scripted error"})
	}
	s.broke = how != ""
}

func (s *streamer) event(name string, payload object) { s.write("event", name, payload) }

func (s *streamer) write(kind, name string, payload object) {
	if s.broke {
		return
	}
	message := eventstream.Message{}
	message.Payload, _ = json.Marshal(payload) // It is plain data.
	message.Headers.Set(":message-type", eventstream.StringValue(kind))
	message.Headers.Set(":"+kind+"-type", eventstream.StringValue(name))
	message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
	_ = eventstream.NewEncoder().Encode(s.w, message) // The client may have gone.
}
