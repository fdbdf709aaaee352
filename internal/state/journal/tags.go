package journal

import (
	"context"

	"interlock/internal/domain/views"
	"interlock/internal/state/record"
)

// Activity lists every caller's runs, newest first.
func (j Index) Activity(ctx context.Context, f Filter) (runs []views.Activity, next string, err error) {
	f.newestFirst = true
	accepted, next, err := j.All(ctx, f)
	if err != nil {
		return nil, "", err
	}
	runs, err = lookUpAll(ctx, accepted, func(ctx context.Context, a Accepted) (views.Activity, error) {
		head, err := Runs(j).Head(ctx, a.ID)
		if record.Unreadable(err) { // One bad run must not hide the others.
			found := views.Activity{Summary: unreadable(a.ID, err), Tenant: a.Tenant}
			found.CreatedAt = a.At
			return found, nil
		}
		found := views.Activity{Summary: head.Summary, Tenant: a.Tenant, Tags: head.Tags}
		found.ConversationID = ""
		if head.Result != nil {
			found.Usage = &head.Result.Usage
		}
		return found, err
	})
	return runs, next, err
}
