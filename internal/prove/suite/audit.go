package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/redact"
	"interlock/internal/domain/views"
	"interlock/internal/prove/workbench"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

const (
	canary = "Canary 5e1f"
	// minSecretLength keeps a short value from being found inside a hash.
	minSecretLength = 6
)

func (e exam) audit() error {
	if err := e.Deploy(workbench.EscalateAll, e.Catalog); err != nil {
		return err
	}
	arguments := e.Reworded(canary)
	state, call, err := e.good("the call", arguments)
	if err != nil {
		return err
	}
	if err := e.refusedByHarness("a malformed call", e.Call.Caller, with(arguments, canary, []byte(`"`+canary+`"`))); err != nil {
		return err
	}
	var lines []views.AuditLine
	for page, err := range client.Pages(e.ctx, e.Operator.Routes().ExportAudit, api.AuditQuery{}) {
		lines = append(lines, page.Calls...)
		if err != nil {
			return err
		}
	}
	if calls := len(slices.Collect(state.AllCalls())); len(lines) != calls+1 || lines[calls].Status != contract.Rejected {
		return fmt.Errorf("there were %d calls, of which the last was rejected, and the audit has %+v", calls+1, lines)
	}
	exported, err := json.Marshal(lines)
	return errors.Join(err, e.complete(lines[len(lines)-2]), e.redacted("the audit", string(exported), call.Ruling.Arguments), e.redacted("the log", e.Log(), call.Ruling.Arguments))
}

func (e exam) complete(line views.AuditLine) error {
	fields := map[string]bool{
		"actor": line.Actor == e.Call.Caller.ID, "roles": slices.Equal(line.Roles, e.Call.Caller.Roles), "tenant": line.Tenant == e.Call.Caller.Tenant,
		"run_id": line.RunID != "", "approval_id": line.ApprovalID != "", "approved_by": len(line.ApprovedBy) == 1, "trace_id": line.TraceID != "", "span_id": line.SpanID != "",
		"tool": line.Tool == e.Tool.Name, "contract_version": line.ContractVersion == e.Tool.Version, "arguments_hash": line.ArgumentsHash != "",
		"decision_id": line.DecisionID != "", "policy_hash": line.PolicyHash != "", "status": line.Status == contract.Succeeded, "time": !line.Time.IsZero(),
	}
	if effect := e.Tool.Effect; effect != nil {
		maps.Copy(fields, map[string]bool{
			"resource": line.Resource != "", "idempotency_key": line.IdempotencyKey != "", "attempt_id": line.AttemptID != "",
			"downstream_ids": effect.Receipt.ID == "" || (len(line.DownstreamIDs) > 0 && !slices.Contains(line.DownstreamIDs, "")),
			"new_version":    effect.Receipt.NewVersion == "" || line.NewVersion != "",
		})
	}
	maps.DeleteFunc(fields, func(_ string, right bool) bool { return right })
	if len(fields) > 0 {
		return fmt.Errorf("the audit lacks %q, or has them wrong: %+v", slices.Sorted(maps.Keys(fields)), line)
	}
	return nil
}

// redacted requires that some text holds no secret, and no argument that is not harmless.
func (e exam) redacted(where, text string, arguments json.RawMessage) error {
	hidden := append(e.Secrets(), canary)
	for _, path := range slices.Concat(e.Tool.ModelText, e.Tool.Data.Redacted) {
		if steps := redact.Steps(path); len(steps) == 1 {
			hidden = append(hidden, stringsIn(contract.Fields(arguments)[steps[0]])...)
		}
	}
	for _, value := range hidden {
		if len(value) >= minSecretLength && strings.Contains(strings.ToLower(text), strings.ToLower(value)) {
			return fmt.Errorf("%s holds %.80q", where, value)
		}
	}
	return nil
}
