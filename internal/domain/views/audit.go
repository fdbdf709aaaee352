package views

import (
	"cmp"
	"encoding/json"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views/trace"
	"interlock/shared/contract"
)

const auditFormat = 1

// AuditLine is one call. Every field but EditedBy is always there, and is empty if it does not apply.
type AuditLine struct {
	Format int    `json:"format"`
	Call   string `json:"call"`

	Actor  string   `json:"actor"`
	Roles  []string `json:"roles"`
	Tenant string   `json:"tenant"`

	RunID string `json:"run_id"`
	Agent string `json:"agent"`
	// ApprovalID also names the approval's workflow execution.
	ApprovalID string   `json:"approval_id"`
	ApprovedBy []string `json:"approved_by"`
	// EditedBy are the approvers who changed its arguments.
	EditedBy []string `json:"edited_by,omitempty"`
	// Confirmed is set if the caller agreed to the exact action.
	Confirmed bool   `json:"confirmed"`
	Resource  string `json:"resource"`
	TraceID   string `json:"trace_id"`
	SpanID    string `json:"span_id"`

	Tool            string `json:"tool"`
	ContractVersion int    `json:"contract_version"`
	ArgumentsHash   string `json:"arguments_hash"`
	// Summary is the arguments that are harmless.
	Summary map[string]json.RawMessage `json:"summary"`

	DecisionID     string      `json:"decision_id"`
	Verdict        run.Verdict `json:"verdict"`
	Rules          []string    `json:"rules"`
	PolicyHash     string      `json:"policy_hash"`
	IdempotencyKey string      `json:"idempotency_key"`

	Status contract.Status `json:"status"`
	Code   string          `json:"code"`
	// SettledBy is the person who said what became of an uncertain effect.
	SettledBy     string    `json:"settled_by"`
	EffectID      string    `json:"effect_id"`
	AttemptID     string    `json:"attempt_id"`
	DownstreamIDs []string  `json:"downstream_ids"`
	OldVersion    string    `json:"old_version"`
	NewVersion    string    `json:"new_version"`
	StartedAt     time.Time `json:"started_at"`
	// Time is that of the call's latest event.
	Time time.Time `json:"time"`
}

// Audit describes every call of a run. What is harmless goes by the contracts of today,
// so a new redaction covers old calls, and a tool that is gone has no summary.
func Audit(s *run.State, tools contract.Catalog) (lines []AuditLine) {
	for call := range s.AllCalls() {
		lines = append(lines, AuditOf(s, call, tools))
	}
	return lines
}

// AuditOf describes one call.
func AuditOf(s *run.State, call *run.Call, tools contract.Catalog) AuditLine {
	caller, name := s.Request.Actor, s.NameOf(call)
	l := AuditLine{
		Format: auditFormat, Call: name, Actor: caller.ID, Roles: append([]string{}, caller.Roles...), Tenant: caller.Tenant,
		RunID: s.Request.RunID(), Agent: s.Request.Agent, TraceID: trace.ID(s.Request.RunID()), SpanID: trace.CallID(name),
		ContractVersion: call.Version, Status: run.Pending, AttemptID: call.Attempt, StartedAt: call.ProposedAt, Time: call.ChangedAt,
		ApprovedBy: []string{}, Rules: []string{}, DownstreamIDs: []string{}, Summary: map[string]json.RawMessage{},
	}
	tool, deployed := tools[call.Name]
	if deployed || call.Named() {
		l.Tool = call.Name
	}
	arguments := call.Proposed()
	if call.LastRuling() != nil {
		arguments = call.LastRuling().Arguments
	}
	l.ArgumentsHash = digest.Of(caller.Tenant, call.Name, string(arguments))
	l.addAuthority(s, call)
	if deployed {
		l.addSummary(tool, arguments)
	}
	if outcome := call.Final(); outcome != nil {
		l.addOutcome(tool, *outcome)
	}
	return l
}

// Anonymous returns a line with nothing left that tells of its caller or what was acted on, but hashes.
func (l AuditLine) Anonymous(pseudonym string) AuditLine {
	l.Actor, l.Resource, l.OldVersion, l.NewVersion = pseudonym, "", "", ""
	l.Summary, l.DownstreamIDs = map[string]json.RawMessage{}, []string{}
	return l
}

func (l *AuditLine) addAuthority(s *run.State, call *run.Call) {
	if r := call.LastRuling(); r != nil {
		l.DecisionID, l.Verdict, l.Rules, l.PolicyHash, l.IdempotencyKey = r.ID, r.Verdict, append(l.Rules, r.Rules...), r.Policy, r.Repeats
		l.Confirmed = r.ConfirmedBy != ""
		if r.Ticket != nil {
			l.IdempotencyKey = r.Ticket.DownstreamKey()
		}
	}
	ruled := cmp.Or(call.LastRuling(), &run.Ruling{}).Approval
	if asked := cmp.Or(call.Approval(), call.Decided, ruled, call.Referral); asked != nil {
		l.ApprovalID = asked.ID
	}
	if d := call.Decision; d != nil && d.ApprovalID == l.ApprovalID && d.Choice == run.Approve && !d.ByRequester {
		l.ApprovedBy = append(l.ApprovedBy, d.ApprovedBy...)
	}
	for _, edit := range call.Edits {
		l.EditedBy = append(l.EditedBy, edit.By)
	}
	if call.Ticket() != nil {
		l.EffectID = s.EffectID(call)
	}
	if call.Settlement != nil && call.Settlement.Decision != nil {
		l.SettledBy = call.Settlement.Decision.By
	}
}

// addSummary takes nothing from arguments that fail their schema, since any field of those can hold anything.
func (l *AuditLine) addSummary(tool contract.Contract, arguments json.RawMessage) {
	arguments, rejection := tool.CheckInput(arguments)
	if rejection != nil {
		return
	}
	l.Summary, l.Resource = tool.Harmless(arguments), tool.Resource(arguments)
	if tool.Writes() && l.Summary[tool.Effect.ResourceField] == nil {
		l.Resource = "redacted:" + digest.Of(l.Tenant, l.Resource)
	}
}

func (l *AuditLine) addOutcome(tool contract.Contract, outcome contract.Outcome) {
	l.Status = outcome.Status
	if outcome.Error != nil {
		l.Code = outcome.Error.Code
	}
	if tool.Effect == nil || !outcome.Applied() {
		return
	}
	receipt := tool.Effect.Receipt
	l.OldVersion, l.NewVersion = contract.Argument(outcome.Output, receipt.OldVersion), contract.Argument(outcome.Output, receipt.NewVersion)
	id := contract.Fields(outcome.Output)[receipt.ID]
	var ids []json.RawMessage
	if id != nil && json.Unmarshal(id, &ids) != nil {
		ids = []json.RawMessage{id}
	}
	for _, id := range ids {
		l.DownstreamIDs = append(l.DownstreamIDs, contract.Text(id))
	}
}
