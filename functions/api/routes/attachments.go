package routes

import (
	"context"
	"slices"

	"interlock/internal/domain/attachment"
	"interlock/internal/state/attachments"
	"interlock/shared/actor"
	"interlock/shared/client/api"
)

// getAttachment answers in JSON, so that no browser ever takes a caller's file for a page of ours.
func (h *handler) getAttachment(ctx context.Context, in api.AttachmentQuery) (attachment.Upload, error) {
	files, err := h.filesOpenTo(ctx, in)
	if err != nil {
		return attachment.Upload{}, err
	}
	i := slices.IndexFunc(files, func(f attachment.File) bool { return f.RunID == in.ID && f.SHA256 == in.SHA256 })
	if i < 0 {
		return attachment.Upload{}, attachments.ErrNotFound()
	}
	return attachments.Open(ctx, h.Attachments, files[i])
}

// filesOpenTo lists the files that the caller may see on the ground that a query gives.
func (h *handler) filesOpenTo(ctx context.Context, in api.AttachmentQuery) ([]attachment.File, error) {
	if in.Approval != "" {
		c, err := h.getApproval(ctx, api.ByID{ID: in.Approval})
		return c.Attachments, err
	}
	if in.HandOff != "" {
		head, err := h.handOffFor(ctx, in.HandOff)
		if err != nil {
			return nil, err
		}
		thread, err := h.Viewer().Thread(ctx, head)
		return thread.Attachments, err
	}
	head, err := h.Journal.HeadFor(ctx, h.caller, in.ID)
	if slices.Contains(h.caller.Roles, actor.OperatorRole) {
		head, err = h.Journal.Head(ctx, in.ID)
	}
	if err != nil {
		return nil, err
	}
	request, err := h.Journal.Request(ctx, head)
	return request.Files, err
}
