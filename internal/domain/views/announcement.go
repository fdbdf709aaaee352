package views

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

// AnnouncementType is an item's detail-type on EventBridge.
type AnnouncementType string

// The types.
const (
	RunFinished    AnnouncementType = "Run Finished"
	RunWaiting     AnnouncementType = "Run Waiting"
	RequestRefused AnnouncementType = "Request Refused"
	// HandedOff goes with the RunFinished of the run that passed its conversation to a person.
	HandedOff AnnouncementType = "Conversation Handed Off"
	// RunUpdated says that an action of a run that has ended, or waits for a person, has a new status, or has become final.
	RunUpdated AnnouncementType = "Run Updated"
)

// Publisher delivers an item at least once.
type Publisher func(context.Context, Announcement) error

// Announcement holds no input and no output, since every rule on a bus sees every tenant's.
type Announcement struct {
	Format    int              `json:"format"`
	Type      AnnouncementType `json:"type"`
	RequestID string           `json:"request_id"`
	Tenant    string           `json:"tenant"`
	ActorID   string           `json:"actor_id"`
	Agent     string           `json:"agent"`
	// Mode is "shadow" for a run whose output must not be shown to its caller.
	Mode run.Mode `json:"mode,omitempty"`
	// RunID is empty for a refusal.
	RunID  string     `json:"run_id,omitempty"`
	Reason run.Reason `json:"reason,omitempty"`
	// Code is that of the error or, for a run that waits, "approval", "confirmation" or that of its hold.
	Code string `json:"code,omitempty"`
	// Actions counts the run's actions by status.
	Actions actions.Counts `json:"actions"`
}

func about(r run.Request, kind AnnouncementType) Announcement {
	return Announcement{Format: 1, Type: kind, RequestID: r.RequestID, Tenant: r.Actor.Tenant, ActorID: r.Actor.ID, Agent: r.Agent, Mode: r.Mode}
}

// Source is its source on EventBridge. A shadow run's has its own, so that a rule which was written for live runs does not match.
func (a Announcement) Source() string {
	if a.Mode == run.Shadow {
		return "interlock.shadow"
	}
	return "interlock"
}

// Announce returns the announcements of a commit. was is the run's actions before it, if it had ended. A sub-agent's run has none: its parent's says it all.
func Announce(s *run.State, committed []run.Event, was, now []actions.Entry) []Announcement {
	item := announce(s, committed, was, now)
	if item == nil {
		return nil
	}
	if item.Type != RunFinished || s.Ending.HandOff == nil {
		return []Announcement{*item}
	}
	handOff := *item
	handOff.Type = HandedOff
	return []Announcement{*item, handOff}
}

func announce(s *run.State, committed []run.Event, was, now []actions.Entry) *Announcement {
	item := about(s.Request, RunWaiting)
	item.RunID, item.Actions = s.Request.RunID(), actions.Count(now)
	switch {
	case s.Request.Delegation != nil || s.AcceptedAt.IsZero():
		return nil
	case s.Ending != nil:
		item.Type, item.Reason, item.Code = RunFinished, s.Ending.Reason, cmp.Or(s.Ending.Error, &fault.Error{}).Code
		if slices.ContainsFunc(committed, func(e run.Event) bool { return e.Finished != nil }) {
			return &item
		}
		if len(committed) == 0 || actions.Same(was, now) {
			return nil
		}
		item.Type = RunUpdated
	case slices.ContainsFunc(committed, func(e run.Event) bool { return e.Settled != nil }):
		item.Type = RunUpdated
	case (!s.Parked && s.Hold == nil) || !slices.ContainsFunc(committed, func(e run.Event) bool { return e.Parked != nil || e.Held != nil }):
		return nil
	default:
		item.Code = cmp.Or(s.Hold, &run.Hold{Code: "approval"}).Code
		if s.Hold == nil && slices.ContainsFunc(s.Approvals(), run.Approval.IsConfirmation) {
			item.Code = string(run.AboutIntent)
		}
	}
	return &item
}

// AnnounceRefusal returns the announcement of a message that was refused, if a request ID can be made out in it.
func AnnounceRefusal(body string, cause *fault.Error) (item Announcement, named bool) {
	var request run.Request
	_ = json.Unmarshal([]byte(body), &request) // It keeps the fields that fit.
	item = about(request, RequestRefused)
	for _, name := range []*string{&item.RequestID, &item.Tenant, &item.ActorID, &item.Agent} {
		*name = fmt.Sprintf("%.1024s", *name) // They may be why it was refused.
	}
	item.Code, item.Mode = cause.Code, "" // The message does not choose it.
	return item, item.RequestID != ""
}
