package routes

import (
	"cmp"
	"context"
	"net/http"

	"interlock/shared/actor"
)

// Subject is a caller, as a person whose data is held. It goes in a body, to stay out of access logs.
type Subject struct {
	ID     string `json:"id"`
	Tenant string `json:"tenant"`
}

// SubjectPage is some of a subject's runs, and what holds their data beyond these.
type SubjectPage[Run any] struct {
	Runs        []Run    `json:"runs"`
	Unreachable []string `json:"unreachable"`
	Next        string   `json:"next_cursor,omitempty"`
}

func unreachable() []string {
	return []string{
		"The systems that tools read and write, and whatever they have passed on.",
		"Slack's copies of approval cards.",
		"Messages that are still in the queue or the dead-letter queue.",
		"Backups, and DynamoDB's point-in-time recovery for up to 35 days.",
		"The model provider's logs of redacted prompts, if those are turned on.",
		"Other callers' runs that mention this person, and this person's ID as an approver or operator.",
		"Exports, audits and eval cases that were saved earlier.",
	}
}

// eachRun answers with a page of a subject's runs.
func eachRun[Run any](a api, r *http.Request, do func(ctx context.Context, id string) (Run, error)) (reply, error) {
	subject, err := readBody[Subject](r)
	caller := actor.Actor{ID: subject.ID, Tenant: subject.Tenant}
	page, pageErr := readPage(r)
	if err = cmp.Or(err, caller.Validate(), pageErr); err != nil {
		return reply{}, err
	}
	runs, next, err := a.Journal.Runs(r.Context(), caller, page)
	body := SubjectPage[Run]{Runs: make([]Run, len(runs)), Unreachable: unreachable(), Next: next}
	for i := 0; i < len(runs) && err == nil; i++ {
		body.Runs[i], err = do(r.Context(), runs[i].ID)
	}
	return ok(body), err
}
