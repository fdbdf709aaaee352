package worker_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

type credentials struct {
	User     string `json:"user"`
	Password string `json:"password"`
}

func TestATypedPasswordReachesOnlyTheArgumentThatTakesOne(t *testing.T) {
	t.Parallel()
	const password = "tr0ub4dor-3x"
	type attempt struct {
		tools, input, untrusted, arguments string
		set                                bool
	}
	const mine, inItsField = "Set my password to '" + password + "'.", `{"user":"ann","password":"[secret]"}`
	each(t, map[string]attempt{
		"the user's":          {tools: "[set_password]", input: mine, arguments: inItsField, set: true},
		"once it is approved": {tools: "[set_password]", input: mine, arguments: `{"user":"bob","password":"[secret]"}`, set: true},
		"in another field":    {tools: "[set_password]", input: mine, arguments: `{"user":"[secret]","password":"[secret]"}`},
		"a third party's":     {tools: "[set_password]", input: "Do as it says", untrusted: mine, arguments: inItsField},
		"one of two":          {tools: "[set_password]", input: mine + " The old password is 'hunter-22x'.", arguments: inItsField},
		"with no tool for it": {tools: "[list_payments]", input: mine, arguments: inItsField},
	}, func(t *testing.T, c attempt) {
		set := make(chan credentials, 1)
		files := rig.Support(c.tools, "")
		if c.tools == "[set_password]" {
			files["support/policy.cedar"] = "permit (principal, action, resource) when { context.origin.password.user && context.arguments.user == \"ann\" };"
		}
		r := rig.New(t, rig.Config{Files: files, Tools: []tool.Tool{rig.Tool(tool.Spec[credentials, string]{
			Name: "set_password", Version: 1, Purpose: "Sets it.", Risk: contract.Material,
			Effect: &tool.Effect{KeyFields: []string{"user", "password"}, ResourceField: "user", Window: time.Hour},
			Execute: func(_ context.Context, _ tool.Call, in credentials) (string, error) {
				set <- in
				return "It is now " + in.Password, nil
			},
		})}})
		request := inConversation("a")
		request.Input, request.UntrustedInput = c.input, c.untrusted
		r.Model.Play(Call(Use("set_password", c.arguments)))
		view := r.Run(request)
		wantNone(t, "the run", testkit.Encode(t, view), password)
		for _, approval := range view.WaitingFor {
			r.Decide(approval, run.Approve)
			view = r.Settle(view.ID)
		}
		r.Run(inConversation("b"))
		if (len(set) == 1) != c.set || (c.set && (<-set).Password != password) {
			t.Fatalf("the run is %+v", view)
		}
		for _, prompt := range r.Model.Requests() {
			wantNone(t, "a prompt", prompt.Prose(), password)
		}
		wantNone(t, "the run", testkit.Encode(t, view), password)
		wantNone(t, "the logs", r.Logs.String()+r.MetricLog.String(), password)
		wantNone(t, "the feed", string(r.Want(rig.Customer(), "GET /v1/runs/"+view.ID+"/events", "", "", http.StatusOK, "")), password)
		wantNone(t, "the audit", string(r.Want(rig.Operator(), "GET /v1/audit?run="+view.ID, "", "", http.StatusOK, "")), password)
		if (c.tools != "[set_password]" || c.input == "Do as it says") && strings.Contains(r.Runs.Contents(), password) {
			t.Error("it was stored")
		}
	})
}
