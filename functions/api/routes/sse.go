package routes

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/tmaxmax/go-sse"

	"interlock/internal/domain/views"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// eventWriter sends server-sent events. Its errors mean that the client has gone.
type eventWriter struct{ w http.ResponseWriter }

func newEventWriter(w http.ResponseWriter) eventWriter {
	setHeaders(w, "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	w.WriteHeader(http.StatusOK)
	return eventWriter{w}
}

// send leaves out an ID or a name that is empty.
func (e eventWriter) send(id, name string, data any) error {
	message := &sse.Message{}
	if id != "" {
		message.ID = sse.ID(id)
	}
	if name != "" {
		message.Type = sse.Type(name)
	}
	encoded, _ := json.Marshal(data) // It has been JSON before.
	message.AppendData(string(encoded))
	return e.write(message.String())
}

func (e eventWriter) keepAlive() error { return e.write(":\n\n") }

func (e eventWriter) write(text string) error {
	_, err := io.WriteString(e.w, text)
	_ = http.NewResponseController(e.w).Flush() // A function URL's writer has no buffer, and no Flush.
	return err
}

func (cfg Config) renderStream(w http.ResponseWriter, r *http.Request, stream api.Stream) {
	events := newEventWriter(w)
	if events.write("") != nil { // The headers go at once, though the first event may be long in coming.
		return
	}
	for event, err := range stream {
		switch {
		case err != nil:
			cfg.report(r, err)
			err = events.send("", string(views.StreamError), fault.From(err))
		case event.Type == "":
			err = events.keepAlive()
		default:
			err = events.send(event.ID, string(event.Type), event)
		}
		if err != nil {
			return
		}
	}
}
