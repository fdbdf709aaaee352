package routes

import (
	"cmp"
	"context"

	"interlock/shared/actor"
	"interlock/shared/client/api"
)

func unreachable() []string {
	return []string{
		"The systems that tools read and write, and whatever they have passed on.",
		"Slack's copies of approval cards.",
		"Messages that are still in the queue or the dead-letter queue.",
		"Backups, and DynamoDB's point-in-time recovery for up to 35 days.",
		"The model provider's logs of redacted prompts, if those are turned on.",
		"Other callers' runs that mention this person, and this person's ID as an approver or operator.",
		"Exports, audits and eval cases that were saved earlier, and the amounts and downstream IDs in a verification's differences.",
	}
}

// eachRun answers with a page of a subject's runs.
func eachRun[T any](ctx context.Context, h *handler, in api.SubjectQuery, do func(id string) (T, error)) (out api.SubjectPage[T], err error) {
	subject := actor.Actor{ID: in.Body.ID, Tenant: in.Body.Tenant}
	page, err := pageOf(in.Page)
	if err := cmp.Or(subject.Validate(), err); err != nil {
		return out, err
	}
	runs, next, err := h.Journal.Index.OfCaller(ctx, subject, page)
	out.Runs, out.Unreachable, out.Next = make([]T, len(runs)), unreachable(), next
	for i := 0; i < len(runs) && err == nil; i++ {
		out.Runs[i], err = do(runs[i].ID)
	}
	return out, err
}
