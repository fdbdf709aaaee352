package fault

// These are the codes that code acts on, or raises in several places. Any other is named where it is raised.
// They are stored and sent, so none can change.

// Requests that the API refuses.
const (
	CodeUnauthenticated      = "unauthenticated"
	CodeNotAnOperator        = "not_an_operator"
	CodeMayNotActFor         = "may_not_act_for"
	CodeCrossOrigin          = "cross_origin"
	CodeMethodNotAllowed     = "method_not_allowed"
	CodeMalformedJSON        = "malformed_json"
	CodeMissingField         = "missing_field"
	CodeInvalidField         = "invalid_field"
	CodeUnknownField         = "unknown_field"
	CodeTooLarge             = "too_large"
	CodeUnknownAgent         = "unknown_agent"
	CodeRunRemoved           = "run_removed"
	CodeUnsupportedMedia     = "unsupported_media_type"
	CodeAttachmentNotFound   = "attachment_not_found"
	CodeConversationNotFound = "conversation_not_found"
	CodeEffectNotFound       = "effect_not_found"
	CodeVerificationNotFound = "verification_not_found"
	CodeEffectSettled        = "effect_settled"
	CodeNoCompensation       = "no_compensation"
)

// Decisions that are refused.
const (
	CodeNotAnApprover    = "not_an_approver"
	CodeNotTheRequester  = "not_the_requester"
	CodeSelfApproval     = "self_approval"
	CodeDigestMismatch   = "digest_mismatch"
	CodeApprovalNotFound = "approval_not_found"
)

// Calls that the harness ends.
const (
	CodeUnknownTool        = "unknown_tool"
	CodeInvalidArguments   = "invalid_arguments"
	CodeUnknownPlaceholder = "unknown_placeholder"
	CodeNotPermitted       = "not_permitted"
	CodeDenied             = "denied_by_policy"
	CodeRejected           = "approval_rejected"
	CodeExpired            = "approval_expired"
	CodePending            = "approval_pending"
	CodeWithdrawn          = "withdrawn"
	CodeSuperseded         = "superseded"
	CodeShadowed           = "shadowed"
	CodeSkipped            = "skipped"
)

// Causes that pass, and that a run waits out.
const (
	CodeBusy             = "resource_busy"
	CodeRateLimited      = "rate_limited"
	CodeTooManyApprovals = "too_many_approvals"
	CodeToolThrottled    = "tool_throttled"
	CodeModelTimeout     = "model_timeout"
	CodeRecordTooNew     = "record_too_new"
)

// Failures.
const (
	CodeCeilingReached    = "ceiling_reached"
	CodeContextOverflow   = "context_window_exceeded"
	CodeDefinitionChanged = "definition_changed"
	CodeAnswerTooLarge    = "answer_too_large"
	CodeAnswerMalformed   = "answer_malformed"
	CodeDownstreamErrored = "downstream_errored"
	CodeDownstreamRefused = "downstream_refused"
	CodeNotConfigured     = "not_configured"
	CodeOutcomeUnknown    = "outcome_unknown"
	CodeRecordCorrupt     = "record_corrupt"
	CodeWorkerLost        = "worker_lost"
)
