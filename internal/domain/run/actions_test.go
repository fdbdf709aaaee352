package run_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

func catalog(t *testing.T) contract.Catalog {
	return testkit.Decode[contract.Catalog](t, []byte(`{
		"balance": {"risk": "read"},
		"refund": {
			"risk": "irreversible", "model_text_fields": ["note"],
			"input_schema": {"type": "object", "properties": {"amount": {}, "currency": {}, "note": {}, "payment": {}}},
			"effect": {"resource_field": "payment", "amount_field": "amount", "currency_field": "currency"}
		}
	}`))
}

func TestActionsSayWhatBecameOfAWrite(t *testing.T) {
	t.Parallel()
	pending := contract.Outcome{Status: contract.Succeeded, Pending: true}
	inDoubt := granted().then(resolved(doubt()), referred(), finished())
	edit := decided(run.Edit)
	edit.Decided.Arguments = []byte(arguments)
	for name, c := range map[string]struct {
		events history
		status actions.Status
		// says is part of the summary, and approval the ID of the latest question.
		says, approval string
	}{
		"not yet ruled on":        {proposed("refund"), actions.Waiting, "is waiting, and", ""},
		"put to a person":         {escalated(), actions.Waiting, "waiting for a person", "apr_1"},
		"approved, not yet sent":  {escalated().then(decided(run.Approve)), actions.Waiting, "is waiting, and", "apr_1"},
		"waiting in another run":  {proposed("refund").then(resolved(refusal(fault.CodePending))), actions.Waiting, "waiting for a person", ""},
		"put off by an outage":    {granted().then(deferred(outage())), actions.Waiting, "has not been done", ""},
		"granted":                 {granted(), actions.Uncertain, "may or may not", ""},
		"withdrawn after a grant": {granted().then(run.Event{Call: 1, Withdrawn: &struct{}{}}), actions.Uncertain, "may or may not", ""},
		"referred":                {inDoubt, actions.Uncertain, "may or may not", "apr_2"},
		"found to have happened":  {inDoubt.then(settled(success())), actions.Succeeded, "was done", "apr_2"},
		"found not to have":       {inDoubt.then(settled(refusal("denied_by_person"))), actions.Failed, "was not done", "apr_2"},
		"done":                    {granted().then(resolved(success())), actions.Succeeded, "was done", ""},
		"done as edited":          {escalated().then(edit, grant(), resolved(success())), actions.Succeeded, "as an approver edited it", "apr_1"},
		"not final":               {granted().then(resolved(pending)), actions.Succeeded, "can still fail", ""},
		"failed later":            {granted().then(resolved(pending), finished(), settled(refusal("bounced"))), actions.Failed, "has since failed (bounced)", ""},
		"done before":             {proposed("refund").then(resolved(contract.Outcome{Status: contract.AlreadyApplied})), actions.AlreadyApplied, "done earlier", ""},
		"denied":                  {proposed("refund").then(resolved(refusal(fault.CodeDenied))), actions.Denied, "denied by policy", ""},
		"denied by the tool":      {granted().then(resolved(refusal(fault.CodeNotPermitted))), actions.Denied, "was not done", ""},
		"refused downstream":      {granted().then(resolved(refusal("closed"))), actions.Failed, "failed (closed)", ""},
		"rejected":                {escalated().then(decided(run.Reject), resolved(refusal(fault.CodeRejected))), actions.Rejected, "by a person", "apr_1"},
		"never answered":          {escalated().then(decided(run.Expire), resolved(refusal(fault.CodeExpired))), actions.Expired, "out of time", "apr_1"},
		"being withdrawn":         {escalated().then(run.Event{Call: 1, Withdrawn: &struct{}{}}), actions.Withdrawn, "was withdrawn", "apr_1"},
		"withdrawn":               {escalated().then(resolved(refusal(fault.CodeWithdrawn))), actions.Withdrawn, "was withdrawn", "apr_1"},
		"its run was too old":     {escalated().then(stopping(run.TimeLimit), resolved(run.Skipped())), actions.Expired, "out of time", "apr_1"},
		"its run was cancelled":   {escalated().then(stopping(run.Cancelled), resolved(run.Skipped())), actions.Withdrawn, "was withdrawn", "apr_1"},
		"its run failed":          {escalated().then(stopping(run.Failed), resolved(run.Skipped())), actions.Failed, "failed (skipped)", "apr_1"},
	} {
		got := testkit.Actions(c.events.fold(t), catalog(t))
		if len(got) != 1 || got[0].Status != c.status || got[0].ApprovalID != c.approval || !strings.Contains(got[0].Summary, c.says) {
			t.Errorf("%s: got %s, want %s, %q and the approval %q", name, testkit.Encode(t, got), c.status, c.says, c.approval)
		}
	}
}

func TestAnActionNamesItsCallAndItsEffectInWordsThatNoModelWrote(t *testing.T) {
	t.Parallel()
	state := proposed("balance").then(resolved(success()), asked(), calls("refund"), grant(), resolved(success())).fold(t)
	id := state.Request.RunID()
	want := []actions.Entry{{
		Call: id + "/2/1", Tool: "refund", Arguments: []byte(arguments), Status: actions.Succeeded,
		Summary: "refund of 12.50 GBP on p1 was done.", EffectID: "eff_" + strings.TrimPrefix(id, "run_") + "_2_1",
	}}
	if diff := cmp.Diff(want, testkit.Actions(state, catalog(t))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if state.Write(want[0].EffectID) != state.Calls()[0] {
		t.Error("the effect's ID does not lead back to its call")
	}
}

func TestActionsListEveryWriteAndNothingElse(t *testing.T) {
	t.Parallel()
	returned := resolved(success())
	returned.Returned = &run.Return{Actions: []actions.Entry{{Tool: "credit"}, {Tool: "letter"}}}
	for name, c := range map[string]struct {
		events history
		tools  contract.Catalog
		want   []string
	}{
		"a read":                       {proposed("balance").then(resolved(success())), catalog(t), nil},
		"a dry run":                    {proposed("refund").then(resolved(contract.Outcome{Status: contract.Previewed})), catalog(t), nil},
		"a tool that there never was":  {proposed("transfer").then(resolved(refusal(fault.CodeUnknownTool))), catalog(t), nil},
		"a write asked for twice":      {granted().then(resolved(success()), asked(), calls("refund")), catalog(t), []string{"refund", "refund"}},
		"a grant, whose tool is gone":  {granted(), nil, []string{"refund"}},
		"an asking, whose tool is too": {escalated(), nil, []string{"refund"}},
		"a sub-agent's writes":         {proposed("helper").then(returned), catalog(t), []string{"credit", "letter"}},
	} {
		var got []string
		for _, entry := range testkit.Actions(c.events.fold(t), c.tools) {
			got = append(got, entry.Tool)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEffectsAreTheWritesThatHappenedOrMayHave(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		events history
		want   []contract.Status
	}{
		"put to a person": {escalated(), nil},
		"granted":         {granted(), []contract.Status{contract.Uncertain}},
		"put off":         {granted().then(deferred(outage())), nil},
		"done":            {granted().then(resolved(success())), []contract.Status{contract.Succeeded}},
		"done by another": {granted().then(resolved(contract.Outcome{Status: contract.AlreadyApplied})), nil},
		"refused":         {granted().then(resolved(refusal("closed"))), nil},
	} {
		var got []contract.Status
		for _, effect := range c.events.fold(t).Effects() {
			got = append(got, effect.Status)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
