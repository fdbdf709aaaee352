package client

import (
	"interlock/internal/domain/actions"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/pause"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
)

// These are the harness's own types, under the names by which a client can use them.
type (
	// Request is what a caller asks of an agent.
	Request = run.Body
	// Attachment is an image or a PDF that goes with a request.
	Attachment = attachment.Upload
	// Call is what an outside agent asks of one of its tools.
	Call = run.DirectCall
	// Run is a run as its caller sees it.
	Run = run.View
	// Status is where a run is.
	Status = run.Status
	// Reason is why a run ended.
	Reason = run.Reason
	// Hold is why a run is kept from going on.
	Hold = run.Hold
	// Action is a write that a run asked for, and what became of it.
	Action = actions.Entry
	// Event is one entry of a run's feed.
	Event = views.FeedEvent
	// Message is one of a conversation's.
	Message = views.Message
	// StreamEvent is an entry of the feed, some of the reply's text, or the taking back of that text.
	StreamEvent = views.StreamEvent
	// Announcement is the detail of an event on a stack's bus.
	Announcement = views.Announcement
	// Approval asks a person about one exact action.
	Approval = run.Approval
	// Case is an approval and what has become of it.
	Case = views.Case
	// Ballot is one person's answer to an approval.
	Ballot = views.Ballot
	// Choice is what a ballot says.
	Choice = run.Choice
	// Receipt is the decision that stands.
	Receipt = views.Receipt
	// Activity is a run in an operator's list.
	Activity = views.Activity
	// Recording is a run's whole journal.
	Recording = run.Recording
	// Target is a tool, an agent or a tenant that can be paused.
	Target = pause.Target
)

// The statuses of a run, and the reason of one that has answered.
const (
	Queued      = run.Queued
	Running     = run.Running
	Waiting     = run.Waiting
	Done        = run.Done
	FinalAnswer = run.FinalAnswer
)

// Shadow is the Mode of a run whose output must not be shown to its caller.
const Shadow = run.Shadow

// The types of a StreamEvent that are not the feed's. Text adds its Delta to the reply, and Discard empties it.
const (
	Text    = views.StreamText
	Discard = views.StreamDiscard
)

// What a ballot can say. The last two answer a question about an uncertain effect.
const (
	Approve      = run.Approve
	Reject       = run.Reject
	Edit         = run.Edit
	Happened     = run.Happened
	DidNotHappen = run.DidNotHappen
)
