package client

import (
	"context"
	"net/http"
	"net/url"

	"interlock/functions/api/routes"
	"interlock/internal/state/journal"
)

// Recording returns a run's whole journal. It needs an operator.
func (c Client) Recording(ctx context.Context, id string) (journal.Recording, error) {
	return call[journal.Recording](ctx, c, http.MethodGet, "/v1/runs/"+url.PathEscape(id)+"/journal", "", nil)
}

// Export returns all that is held of a subject.
func (c Client) Export(ctx context.Context, subject routes.Subject) (routes.SubjectPage[routes.ExportedRun], error) {
	return wholeSubject[routes.ExportedRun](ctx, c, "export", subject)
}

// Erase orders a subject's runs erased, and returns those that are not yet. It is safe to repeat.
func (c Client) Erase(ctx context.Context, subject routes.Subject) (routes.SubjectPage[routes.ErasingRun], error) {
	return wholeSubject[routes.ErasingRun](ctx, c, "erase", subject)
}

func wholeSubject[Run any](ctx context.Context, c Client, action string, subject routes.Subject) (whole routes.SubjectPage[Run], err error) {
	whole.Runs = []Run{}
	for {
		page, err := call[routes.SubjectPage[Run]](ctx, c, http.MethodPost, "/v1/subjects/"+action+"?limit=10&cursor="+url.QueryEscape(whole.Next), "", subject)
		whole.Runs, whole.Unreachable, whole.Next = append(whole.Runs, page.Runs...), page.Unreachable, page.Next
		if err != nil || whole.Next == "" {
			return whole, err
		}
	}
}
