// Package news is what producers are told of their requests, so that they need not poll.
package news

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// Type is an item's detail-type on EventBridge.
type Type string

// The types.
const (
	Finished Type = "Run Finished"
	Waiting  Type = "Run Waiting"
	Refused  Type = "Request Refused"
	// Updated says that an action of a run that has ended, or waits for a person, has a new status, or has become final.
	Updated Type = "Run Updated"
)

// Publish delivers an item at least once.
type Publish func(context.Context, Item) error

// Item holds no input and no output, since every rule on a bus sees every tenant's.
type Item struct {
	Format    int    `json:"format"`
	Type      Type   `json:"type"`
	RequestID string `json:"request_id"`
	Tenant    string `json:"tenant"`
	ActorID   string `json:"actor_id"`
	Agent     string `json:"agent"`
	// RunID is empty for a refusal.
	RunID  string     `json:"run_id,omitempty"`
	Reason run.Reason `json:"reason,omitempty"`
	// Code is that of the error or, for a run that waits, "approval" or that of its hold.
	Code string `json:"code,omitempty"`
	// Actions counts the run's actions by status.
	Actions actions.Counts `json:"actions"`
}

func about(r run.Request, kind Type) Item {
	return Item{Format: 1, Type: kind, RequestID: r.RequestID, Tenant: r.Actor.Tenant, ActorID: r.Actor.ID, Agent: r.Agent}
}

// Of returns the news in a commit, or nil. was is the run's actions before it, if it had ended. A sub-agent's run has none: its parent's says it all.
func Of(s *run.State, committed []run.Event, was, now []actions.Entry) *Item {
	item := about(s.Request, Waiting)
	item.RunID, item.Actions = s.Request.RunID(), actions.Count(now)
	switch {
	case s.Request.Delegation != nil || s.AcceptedAt.IsZero():
		return nil
	case s.Ending != nil:
		item.Type, item.Reason, item.Code = Finished, s.Ending.Reason, cmp.Or(s.Ending.Error, &fault.Error{}).Code
		if slices.ContainsFunc(committed, func(e run.Event) bool { return e.Finished != nil }) {
			return &item
		}
		if len(committed) == 0 || actions.Same(was, now) {
			return nil
		}
		item.Type = Updated
	case slices.ContainsFunc(committed, func(e run.Event) bool { return e.Settled != nil }):
		item.Type = Updated
	case (!s.Parked && s.Hold == nil) || !slices.ContainsFunc(committed, func(e run.Event) bool { return e.Parked != nil || e.Held != nil }):
		return nil
	default:
		item.Code = cmp.Or(s.Hold, &run.Hold{Code: "approval"}).Code
	}
	return &item
}

// Refusal returns the news of a message that was refused, if a request ID can be made out in it.
func Refusal(body string, cause *fault.Error) (item Item, named bool) {
	var request run.Request
	_ = json.Unmarshal([]byte(body), &request) // It keeps the fields that fit.
	item = about(request, Refused)
	for _, name := range []*string{&item.RequestID, &item.Tenant, &item.ActorID, &item.Agent} {
		*name = fmt.Sprintf("%.1024s", *name) // They may be why it was refused.
	}
	item.Code = cause.Code
	return item, item.RequestID != ""
}
