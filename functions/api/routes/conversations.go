package routes

import (
	"cmp"
	"context"
	"slices"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

func (h *handler) getConversation(ctx context.Context, in api.ConversationQuery) (out api.Conversation, err error) {
	page, err := pageBy(numberCursor, in.Page)
	if err == nil {
		out.Transcript, out.Next, err = h.Viewer().Transcript(ctx, h.caller, in.ID, page)
	}
	return out, err
}

func (h *handler) findConversation(ctx context.Context, in api.ConversationSearch) (api.Conversation, error) {
	if in.ID == "" {
		return api.Conversation{}, fault.New(fault.Validation, fault.CodeMissingField, `the parameter "id" is required`)
	}
	return h.getConversation(ctx, api.ConversationQuery(in))
}

func (h *handler) getRunConversation(ctx context.Context, in api.ConversationQuery) (out api.Conversation, err error) {
	page, pageErr := pageBy(numberCursor, in.Page)
	head, err := h.Journal.Head(ctx, in.ID)
	if err := cmp.Or(pageErr, err); err != nil {
		return out, err
	}
	out.Transcript, out.Next, err = h.Viewer().TranscriptOf(ctx, head, page)
	return out, err
}

func (h *handler) listHandOffs(ctx context.Context, in api.Page) (out api.HandOffPage, err error) {
	page, err := pageOf(in)
	if err != nil {
		return out, err
	}
	heads, next, err := h.Journal.HandOffs.List(ctx, h.caller.Tenant, page)
	out.HandOffs, out.Next = []views.HandOff{}, next
	for _, head := range heads {
		if h.takesOver(head) {
			out.HandOffs = append(out.HandOffs, handOffOf(head, true))
		}
	}
	return out, err
}

// getHandOff shows the conversation only while the person has it.
func (h *handler) getHandOff(ctx context.Context, in api.ByID) (views.HandOff, error) {
	head, err := h.handOffFor(ctx, in.ID)
	if err != nil {
		return views.HandOff{}, err
	}
	found := handOffOf(head, true)
	if head.ConversationID == "" {
		found.Messages, err = h.Viewer().Exchange(ctx, head.ID)
	} else {
		var transcript views.Transcript
		transcript, _, err = h.Viewer().Transcript(ctx, head.Caller, head.ConversationID, journal.Page{Limit: maxLimit})
		found.Messages = transcript.Messages
	}
	found.Actions = []actions.Entry{}
	for _, message := range found.Messages {
		found.Actions = append(found.Actions, message.Actions...)
	}
	return found, err
}

func (h *handler) handBack(ctx context.Context, in api.ByID) (views.HandOff, error) {
	head, err := h.Journal.Head(ctx, in.ID)
	if err != nil || !h.takesOver(head) {
		return views.HandOff{}, errNoHandOff(err)
	}
	return handOffOf(head, false), h.Journal.HandOffs.Return(ctx, head)
}

// handOffFor returns the head of a hand-off that is open, and is the caller's to take.
func (h *handler) handOffFor(ctx context.Context, id string) (journal.Head, error) {
	head, err := h.Journal.Head(ctx, id)
	open := err == nil && h.takesOver(head)
	if open {
		open, err = h.Journal.HandOffs.Open(ctx, head)
	}
	if !open {
		return head, errNoHandOff(err)
	}
	return head, nil
}

// takesOver reports whether a run has handed off, and to people of whom the caller is one.
func (h *handler) takesOver(head journal.Head) bool {
	return head.HandsOff() && (slices.Contains(h.caller.Roles, actor.OperatorRole) ||
		(head.Caller.Tenant == h.caller.Tenant && slices.Contains(h.caller.Roles, head.Result.HandOff.Role)))
}

func errNoHandOff(cause error) error {
	if fault.Transient(cause) {
		return cause
	}
	return fault.New(fault.NotFound, "hand_off_not_found", "there is no such open hand-off for your tenant and roles")
}

func handOffOf(head journal.Head, open bool) views.HandOff {
	return views.HandOff{
		ID: head.ID, Agent: head.Agent, ConversationID: head.ConversationID, Caller: head.Caller, At: head.StoppedAt, HandOff: *head.Result.HandOff, Open: open,
	}
}
