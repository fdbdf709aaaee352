package api

import (
	"time"

	"interlock/internal/domain/pause"
	"interlock/internal/domain/run"
)

type (
	// None is the input of a route that has none.
	None struct{}
	// ByID names a run, an approval, a hand-off or an effect.
	ByID struct {
		ID string `path:"id"`
	}
	// With is a body alone.
	With[T any] struct{ Body T }
	// About is a body about something that has an ID.
	About[T any] struct {
		ID   string `path:"id"`
		Body T
	}
	// NewRun is a request. The same key always gives the same run.
	NewRun struct {
		Key string `header:"Idempotency-Key" required:"true"`
		Patience
		Body run.Body `maxBytes:"33554432"`
	}
	// Patience is how many seconds to wait for a run to end or to wait. The server may answer sooner.
	Patience struct {
		Wait int `query:"wait" minimum:"0" maximum:"3600"`
	}
	// RunQuery names a run.
	RunQuery struct {
		ID string `path:"id"`
		Patience
	}
	// StreamQuery names a run, and the last of its stream's events that was read.
	StreamQuery struct {
		ID          string `path:"id"`
		LastEventID string `header:"Last-Event-ID"`
	}
	// AttachmentQuery names a run's file. Someone who is neither its sender nor an operator gives the approval or the hand-off that lists it.
	AttachmentQuery struct {
		ID       string `path:"id"`
		SHA256   string `path:"sha256"`
		Approval string `query:"approval"`
		HandOff  string `query:"hand_off"`
	}
	// ConversationSearch is a ConversationQuery for any ID. API Gateway decodes a path, and so misreads a slash or a question mark in one.
	ConversationSearch struct {
		ID string `query:"id" required:"true"`
		Page
	}
	// ConversationQuery selects some of a conversation. Its limit counts requests, and its cursor leads back in time.
	ConversationQuery struct {
		ID string `path:"id"`
		Page
	}
	// NewCall is a direct call. The same key always gives the same run.
	NewCall struct {
		Key  string `header:"Idempotency-Key" required:"true"`
		Body run.DirectCall
	}
	// Compensation orders an effect undone. The same key always gives the same run.
	Compensation struct {
		ID   string `path:"id"`
		Key  string `header:"Idempotency-Key" required:"true"`
		Body CompensationRequest
	}
	// FeedQuery selects some of a run's events. Its cursor is the number of the last one that was read.
	FeedQuery struct {
		ID string `path:"id"`
		Page
	}
	// SubjectQuery selects some of a subject's runs.
	SubjectQuery struct {
		Page
		Body Subject
	}
	// Filter selects from the whole stack. Since is included and Until is not, and each field selects all if it is zero.
	Filter struct {
		Tenant string    `query:"tenant"`
		Since  time.Time `query:"since"`
		Until  time.Time `query:"until"`
		Page
	}
	// ActivityQuery selects runs. Each list admits any of its values.
	ActivityQuery struct {
		Agents   []string `query:"agent"`
		Statuses []string `query:"status"`
		Reasons  []string `query:"reason"`
		Tools    []string `query:"tool"`
		Codes    []string `query:"code"`
		// Caller is an ID. With a tenant it is found at once, and without one by a search.
		Caller       string `query:"caller" minLength:"1"`
		Conversation string `query:"conversation_id" minLength:"1"`
		// Held selects those that a pause, a limit or an outage holds.
		Held bool `query:"held"`
		Filter
	}
	// RulingQuery selects calls by when their runs were accepted. Its limit counts runs.
	RulingQuery struct{ Filter }
	// EntryQuery selects effects by when they were made.
	EntryQuery struct {
		Newest bool `query:"newest_first"`
		EffectQuery
	}
	// VerificationQuery selects some of a verification's differences.
	VerificationQuery struct {
		ID string `path:"id"`
		Page
	}
	// AuditQuery selects calls, of one run or of all that pass the filter.
	AuditQuery struct {
		RunID string `query:"run" minLength:"1"`
		Filter
	}
	// EffectQuery selects effects. The status is "succeeded" or "uncertain".
	EffectQuery struct {
		Status string `query:"status"`
		Tool   string `query:"tool"`
		Filter
	}
)

// PauseRequest is the body of a pause.
type PauseRequest struct {
	pause.Target
	Reason string `json:"reason,omitempty"`
}

// VerificationRequest is the period to verify. With no Until, it runs to now.
type VerificationRequest struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
}

// Resolution is an operator's word on an uncertain effect.
type Resolution struct {
	Choice run.Choice `json:"decision"`
	Reason string     `json:"reason,omitempty"`
}

// CompensationRequest orders an effect undone.
type CompensationRequest struct {
	Reason string `json:"reason"`
}

// Subject is a caller, as a person whose data is held. It goes in a body, to stay out of access logs.
type Subject struct {
	ID     string `json:"id"`
	Tenant string `json:"tenant"`
}
