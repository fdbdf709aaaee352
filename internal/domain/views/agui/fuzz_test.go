package agui_test

import (
	"testing"

	"interlock/internal/domain/views"
	"interlock/internal/domain/views/agui"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// FuzzChatInput covers what a chat client sends: a run's input, and the ID of the last event that it had.
func FuzzChatInput(f *testing.F) {
	f.Add(`{"threadId":"t","runId":"r","messages":[{"id":"m","role":"user","content":[{"type":"text","text":"a"},{"type":"image","source":{"type":"data","value":"AA==","mimeType":"image/png"}}]}]}`, "3.2.ff")
	f.Add(`{"threadId":"t","runId":"r","resume":[{"interruptId":"i","status":"resolved","payload":{"approved":true}}]}`, "7")
	f.Fuzz(func(t *testing.T, body, lastEventID string) {
		in, err := agui.Parse([]byte(body))
		if err == nil {
			_, err = in.Request("support", actor.Actor{ID: "a", Tenant: "t"})
		}
		cursor, cursorErr := views.ParseCursor(lastEventID)
		if fault.Transient(err) || fault.Transient(cursorErr) || (cursorErr == nil && cursor.Seq < 0) {
			t.Fatalf("%q gave %v, and %q gave %+v, %v", body, err, lastEventID, cursor, cursorErr)
		}
		if cursorErr == nil {
			cursor.Show("Hello")
		}
	})
}
