package slackapp_test

import (
	"strings"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/test/slackapi"
)

func TestOnEnterpriseGridOnlyTheOrganisationsMembersDecide(t *testing.T) {
	t.Parallel()
	const ours, theirs = slackapi.Organisation, "E0THEIRS"
	for name, c := range map[string]struct {
		// home is what the click gives as user.team_id.
		home, organisation string
		fault              slackapi.Fault
		status             int
		code               string
	}{
		"whose home is another of its workspaces": {"T0SIBLING", ours, "", 200, ""},
		"whose home is the organisation":          {ours, ours, "missing_scope", 200, ""},
		"of another organisation":                 {"T0ELSE", theirs, "", 403, "wrong_workspace"},
		"whose home is another organisation":      {theirs, theirs, "", 403, "wrong_workspace"},
		"of a lone workspace":                     {"T0ELSE", "", "", 403, "wrong_workspace"},
		"whom Slack does not know":                {"T0ELSE", "", "user_not_found", 403, "wrong_workspace"},
		"whom the app may not look up":            {"T0SIBLING", ours, "missing_scope", 503, "users:read"},
		"while Slack is failing":                  {"T0SIBLING", ours, "internal_error", 503, "member_unknown"},
	} {
		t.Run("a member "+name, func(t *testing.T) {
			t.Parallel()
			w := waiting(t)
			w.Slack.Enrol("U0ONE", c.organisation)
			w.Slack.Inject("users.info", c.fault)
			w.post(signed(slackapi.OnGrid(w.card().Click("U0ONE", "approve"), c.home)), c.status, c.code)
			if c.status != 200 {
				w.WantWaiting(w.Settle(w.id))
				return
			}
			w.WantEnd(w.Settle(w.id), run.FinalAnswer, "")
			w.WantRefunds(1, 1)
		})
	}
	t.Run("a member who is not listed", func(t *testing.T) {
		t.Parallel()
		w := waiting(t)
		w.Slack.Enrol("U0NOBODY", ours)
		w.post(signed(slackapi.OnGrid(w.card().Click("U0NOBODY", "approve"), "T0SIBLING")), 200, "")
		w.wantTold("not listed")
	})
	t.Run("a request for another workspace", func(t *testing.T) {
		t.Parallel()
		w := waiting(t)
		w.post(signed(strings.Replace(slackapi.OnGrid(w.card().Click("U0ONE", "approve"), ours), slackapi.Workspace, "T0SIBLING", 1)), 403, "wrong_workspace")
	})
}
