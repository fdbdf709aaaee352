// Package api is Interlock's HTTP API as Go types. The server's mux, the OpenAPI file and the client all derive from Routes.
package api

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"interlock/internal/domain/attachment"
	"interlock/internal/domain/books"
	"interlock/internal/domain/pause"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/actor"
)

// ActorHeader names a caller, as JSON: on loopback, or from an IAM principal that may act for them.
const ActorHeader = "X-Interlock-Actor"

// Naming is the ActorHeader for a caller, in the only characters that a header is sure to carry.
func Naming(caller actor.Actor) string {
	encoded, _ := json.Marshal(caller) // It is a plain struct.
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(string(encoded))) {
		if unit < unicode.MaxASCII {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

// These are followed by an agent's name. They speak protocols of their own, and so are not among Routes.
const (
	MCPPath  = "/mcp/"
	AGUIPath = "/agui/"
)

// Route is one operation. A field of In is sent where its tag says, and its field Body as JSON.
type Route[In, Out any] func(context.Context, In) (Out, error)

// Routes is the whole API. A route for operators needs actor.OperatorRole, and one with no status answers 200.
type Routes struct {
	GetCaller Route[None, actor.Actor] `http:"GET /v1/caller" doc:"Say who the caller is taken to be"`

	CreateRun  Route[NewRun, run.View]    `http:"POST /v1/runs" status:"200,202" doc:"Start a run (202), or find the one that its key started (200)"`
	ListRuns   Route[Page, RunPage]       `http:"GET /v1/runs" doc:"List the caller's runs, newest first"`
	GetRun     Route[RunQuery, run.View]  `http:"GET /v1/runs/{id}" doc:"Get a run"`
	CancelRun  Route[ByID, run.View]      `http:"POST /v1/runs/{id}/cancel" status:"200,202" doc:"Stop a run (202), unless it has ended (200). An operator can stop anyone's"`
	ListEvents Route[FeedQuery, FeedPage] `http:"GET /v1/runs/{id}/events" doc:"Follow a run's progress"`
	StreamRun  Route[StreamQuery, Stream] `http:"GET /v1/runs/{id}/stream" doc:"Follow a run's progress and its reply, as server-sent events"`

	GetAttachment    Route[AttachmentQuery, attachment.Upload] `http:"GET /v1/runs/{id}/attachments/{sha256}" doc:"Get a file that came with a request"`
	FindConversation Route[ConversationSearch, Conversation]   `http:"GET /v1/conversations" doc:"Get a conversation whose ID cannot go in a path"`
	GetConversation  Route[ConversationQuery, Conversation]    `http:"GET /v1/conversations/{id}" doc:"Get the latest messages of one of the caller's conversations"`

	ListHandOffs Route[Page, HandOffPage]   `http:"GET /v1/handoffs" doc:"List the conversations that wait for a role that the caller holds"`
	GetHandOff   Route[ByID, views.HandOff] `http:"GET /v1/handoffs/{id}" doc:"Get an open hand-off, with its conversation and actions"`
	HandBack     Route[ByID, views.HandOff] `http:"POST /v1/handoffs/{id}/return" doc:"Hand a conversation back to its agent"`

	CreateCall Route[NewCall, run.View] `http:"POST /v1/calls" status:"200,202" doc:"Call one of an agent's tools with no model. Its run has ended (200), or is waiting (202)"`

	ListApprovals Route[Page, ApprovalPage]                 `http:"GET /v1/approvals" doc:"List what waits for a role that the caller holds"`
	GetApproval   Route[ByID, views.Case]                   `http:"GET /v1/approvals/{id}" doc:"Get an approval, open or closed"`
	Decide        Route[About[views.Ballot], views.Receipt] `http:"POST /v1/approvals/{id}/decision" doc:"Decide an approval"`
	ListOwnPauses Route[None, PausedTargets]                `http:"GET /v1/caller/pauses" doc:"List the pauses that can hold a run in the caller's tenant"`

	GetCatalog         Route[None, Catalog]                   `http:"GET /v1/catalog" for:"operators" doc:"Name the agents, the tools and the common error codes"`
	GetRunConversation Route[ConversationQuery, Conversation] `http:"GET /v1/runs/{id}/conversation" for:"operators" doc:"Get the latest messages of the conversation that a run is in"`
	ListRulings        Route[RulingQuery, RulingPage]         `http:"GET /v1/rulings" for:"operators" doc:"List every call that was put to policy, unredacted, with what people said of it"`
	GetSpending        Route[None, Spending]                  `http:"GET /v1/spending" for:"operators" doc:"Get the money that has moved today, and how full the ceilings are"`
	ListActivity       Route[ActivityQuery, ActivityPage]     `http:"GET /v1/activity" for:"operators" doc:"List every caller's runs, newest first"`
	GetJournal         Route[ByID, run.Recording]             `http:"GET /v1/runs/{id}/journal" for:"operators" doc:"Get a run's whole journal, unredacted"`
	ExportAudit        Route[AuditQuery, AuditPage]           `http:"GET /v1/audit" for:"operators" doc:"List every tool call"`

	ListPauses Route[None, Pauses]               `http:"GET /v1/pauses" for:"operators" doc:"List what is paused"`
	Pause      Route[With[PauseRequest], Pauses] `http:"POST /v1/pauses" for:"operators" doc:"Pause a tool, an agent or a tenant"`
	Resume     Route[With[pause.Target], Pauses] `http:"POST /v1/pauses/resume" for:"operators" doc:"Lift a pause"`

	ListEffects      Route[EffectQuery, EffectPage]         `http:"GET /v1/effects" for:"operators" doc:"List the writes that happened or may have"`
	GetEffect        Route[ByID, EffectDetail]              `http:"GET /v1/effects/{id}" for:"operators" doc:"Get an effect"`
	ReconcileEffect  Route[ByID, EffectDetail]              `http:"POST /v1/effects/{id}/reconcile" for:"operators" status:"202" doc:"Have an uncertain effect looked up now"`
	ResolveEffect    Route[About[Resolution], EffectDetail] `http:"POST /v1/effects/{id}/resolve" for:"operators" status:"202" doc:"Say whether an uncertain effect happened"`
	CompensateEffect Route[Compensation, run.View]          `http:"POST /v1/effects/{id}/compensate" for:"operators" status:"200,202" doc:"Start the run that undoes an effect"`

	ListEntries       Route[EntryQuery, EntryPage]                         `http:"GET /v1/books" for:"operators" doc:"List the effects that were made in a period, with their amounts and approvers"`
	Verify            Route[With[VerificationRequest], books.Verification] `http:"POST /v1/verifications" for:"operators" status:"202" doc:"Start comparing the ledgers with their downstream systems"`
	ListVerifications Route[None, Verifications]                           `http:"GET /v1/verifications" for:"operators" doc:"List the latest 20 verifications, newest first"`
	GetVerification   Route[VerificationQuery, VerificationPage]           `http:"GET /v1/verifications/{id}" for:"operators" doc:"Get a verification, and the differences that it has found"`

	ExportSubject Route[SubjectQuery, SubjectPage[ExportedRun]] `http:"POST /v1/subjects/export" for:"operators" doc:"Export all that is held of a caller"`
	EraseSubject  Route[SubjectQuery, SubjectPage[ErasingRun]]  `http:"POST /v1/subjects/erase" for:"operators" doc:"Erase a caller's runs, and list those that are left"`
}
