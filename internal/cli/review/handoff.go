package review

import (
	"io"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/views"
)

// HandOff prints what a person needs to take over a conversation.
func HandOff(w io.Writer, h views.HandOff) {
	line := terminal.Labelled(w, 11)
	line("caller", true, "%q of %q, in the conversation %q", h.Caller.ID, h.Caller.Tenant, h.ConversationID)
	line("from", true, "the agent %q, at %s", h.Agent, h.At.Format(time.RFC3339))
	line("summary", true, "in the model's words: %q", h.Summary)
	for _, action := range h.Actions {
		line("action", true, "%s: %q", action.Status, action.Summary)
	}
	for _, message := range h.Messages {
		line(string(message.Role), true, "%q", message.Text)
		attached(w, message.Attachments)
	}
}

func attached(w io.Writer, files []attachment.File) {
	for _, file := range files {
		terminal.Labelled(w, 11)("attached", true, "%q, %s of %d bytes; --save DIR saves it", file.Name, file.MediaType, file.Bytes)
	}
}
