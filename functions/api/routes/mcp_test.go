package routes_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/functions/api/routes"
	"interlock/internal/aws/gateway"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/bank"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

func refundOf(payment string, amount int, reason string) string {
	return fmt.Sprintf(`{"payment_id": %q, "amount_minor": %d, "currency": "gbp", "reason": %q}`, payment, amount, reason)
}

func outside(t *testing.T, cfg rig.Config) (r *rig.Rig, agent rig.Outsider, endpoint string) {
	r = rig.New(t, cfg)
	endpoint = r.Serve() + "/mcp/support"
	return r, rig.Connect(t, rig.As(rig.Customer(), endpoint), ""), endpoint
}

func TestAnMCPClientOfEachRevisionGetsOneRefund(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"2026-07-28", "2025-11-25", "2025-03-26"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, rig.Config{})
			agent := rig.Connect(t, rig.As(rig.Customer(), r.Serve()+"/mcp/support"), version)
			listed, err := agent.ListTools(t.Context(), nil)
			testkit.Must(t, err)
			var names []string
			for _, one := range listed.Tools {
				names = append(names, one.Name)
			}
			want := []string{"fetch_result", "interlock_status", "list_payments", "refund_payment", "repeat_action", "search_articles", "withdraw_action"}
			if !slices.Equal(names, want) || agent.InitializeResult().ProtocolVersion != version || listed.CacheScope == "public" {
				t.Errorf("it lists %q in %s, with the scope %q", names, agent.InitializeResult().ProtocolVersion, listed.CacheScope)
			}
			first := agent.Want("SUCCEEDED", "refund_payment", refundOf("pi_kettle", 700, "It leaks."))
			again := agent.Want("ALREADY_APPLIED", "refund_payment", `{"reason": "Other words.", "currency": "GBP", "amount_minor": "700", "payment_id": "pi_kettle"}`)
			if string(again.Output) != string(first.Output) || first.IsError || again.IsError {
				t.Errorf("the first gave %s, and the second %s", first.Text, again.Text)
			}
			r.WantRefunds(1, 1)
			if n := len(r.Model.Requests()); n > 0 {
				t.Errorf("a model was called %d times", n)
			}
		})
	}
}

func TestCallsThatRaceMakeOneRefund(t *testing.T) {
	t.Parallel()
	r, agent, _ := outside(t, rig.Config{})
	r.Bank.Inject(bank.DropResponse)
	var calls sync.WaitGroup
	for range 6 {
		calls.Go(func() {
			result, err := agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "refund_payment", Arguments: testkit.Decode[any](t, []byte(refundOf("pi_mug", 100, "x")))})
			if err != nil || result.IsError {
				t.Errorf("it gave %+v, %v", result, err)
			}
		})
	}
	calls.Wait()
	r.WantRefunds(1, 1)
}

func TestACallThatWaitsHasAHandle(t *testing.T) {
	t.Parallel()
	r, agent, endpoint := outside(t, rig.Config{})
	first := agent.Want("PENDING awaiting_approval", "refund_payment", refundOf("pi_chair", 20000, "Broken."))
	again := agent.Want("PENDING awaiting_approval", "refund_payment", refundOf("pi_chair", 20000, "Quite broken."))
	pending := r.Pending()
	if again.Handle != first.Handle || first.IsError || len(pending) != 1 || pending[0].ID != first.ApprovalID || strings.Contains(first.Text, pending[0].Digest) {
		t.Fatalf("it gave %s and %s, and an approver has %+v", first.Text, again.Text, pending)
	}
	stranger := rig.Customer()
	stranger.ID = "customer-2"
	rig.Connect(t, rig.As(stranger, endpoint), "").WantStatus("REJECTED no_such_handle", first)
	self := rig.Customer()
	self.Roles = append(self.Roles, "approver")
	r.Cast(self, pending[0].Approval, views.Ballot{Choice: run.Approve}, http.StatusForbidden, "self_approval")
	agent.WantStatus("PENDING awaiting_approval", first)
	r.WantRefunds(0, 0)

	r.Decide(pending[0].Approval, run.Approve)
	agent.WantStatus("SUCCEEDED", first)
	agent.Want("ALREADY_APPLIED", "refund_payment", refundOf("pi_chair", 20000, "Well?"))
	r.WantRefunds(1, 1)
}

func TestARejectionStandsAndAnEditIsTold(t *testing.T) {
	t.Parallel()
	r, agent, _ := outside(t, rig.Config{})
	rejected := agent.Want("PENDING awaiting_approval", "refund_payment", refundOf("pi_chair", 20000, "Broken."))
	r.Decide(r.Pending()[0].Approval, run.Reject)
	if told := agent.WantStatus("REJECTED approval_rejected", rejected); !told.IsError {
		t.Error("a rejection is no error")
	}
	agent.Want("REJECTED approval_rejected", "refund_payment", refundOf("pi_chair", 20000, "Please."))

	edited := agent.Want("PENDING awaiting_approval", "refund_payment", refundOf("pi_chair", 19000, "Broken."))
	r.Cast(rig.Approver(1), r.Pending()[0].Approval, views.Ballot{Choice: run.Edit, Arguments: []byte(refundOf("pi_chair", 900, "Scratched."))}, http.StatusOK, "")
	if told := agent.WantStatus("SUCCEEDED", edited); !strings.Contains(told.Text, `"edited"`) || r.Bank.Refunds()[0].Amount != 900 {
		t.Errorf("it gave %s", told.Text)
	}
	r.WantRefunds(1, 1)
}

func TestAnOutsideAgentCanWithdrawAndAskForARepeat(t *testing.T) {
	t.Parallel()
	r, agent, endpoint := outside(t, rig.Config{})
	waiting := agent.Want("PENDING awaiting_approval", "refund_payment", refundOf("pi_chair", 20000, "Broken."))
	agent.Want("SUCCEEDED", "withdraw_action", `{"approval_id": "`+waiting.ApprovalID+`"}`)
	agent.WantStatus("REJECTED withdrawn", waiting)

	// The first effect is another caller's, so only this one's own ALREADY_APPLIED can name it.
	partner := rig.Customer()
	partner.ID = "customer-2"
	rig.Connect(t, rig.As(partner, endpoint), "").Want("SUCCEEDED", "refund_payment", refundOf("pi_kettle", 100, "One."))
	repeat := `{"why": "A second one broke.", "effect_id": "` + agent.Want("ALREADY_APPLIED", "refund_payment", refundOf("pi_kettle", 100, "Two.")).EffectID + `"}`
	second := agent.Want("PENDING awaiting_approval", "repeat_action", repeat)
	if resent := agent.Want("PENDING awaiting_approval", "repeat_action", repeat); resent.Handle != second.Handle {
		t.Errorf("the resend has the handle %s", resent.Handle)
	}
	r.WantRefunds(1, 1)
	r.Decide(r.Pending()[0].Approval, run.Approve)
	agent.WantStatus("SUCCEEDED", second)
	agent.Want("ALREADY_APPLIED", "repeat_action", repeat)
	r.WantRefunds(2, 2)
}

func TestAReadThatWasApprovedIsCollectedByAskingAgain(t *testing.T) {
	t.Parallel()
	r, agent, _ := outside(t, rig.Config{Files: map[string]string{"support/policy.cedar": ""}})
	agent.Want("PENDING awaiting_approval", "list_payments", `{}`)
	agent.Want("PENDING awaiting_approval", "list_payments", `{ }`)
	r.Decide(r.Pending()[0].Approval, run.Approve)
	if told := agent.Want("SUCCEEDED", "list_payments", `{}`); !strings.Contains(told.Text, "pi_mug") {
		t.Errorf("it gave %s", told.Text)
	}
	agent.Want("PENDING awaiting_approval", "list_payments", `{}`)
}

func TestPolicyCeilingsPausesAndQuotasHoldForAnOutsideAgent(t *testing.T) {
	t.Parallel()
	r, agent, _ := outside(t, rig.Config{Files: map[string]string{"limits.yaml": "user: [{runs: 6, per: 1h}]"}})
	r.Bank.Sell("pi_desk", 9000, "gbp")
	agent.Want("REJECTED denied_by_policy", "refund_payment", refundOf("pi_lamp", 100, "Not mine."))
	agent.Want("REJECTED forbidden_field", "list_payments", `{"customer_id": "cus_other"}`)
	agent.Want("SUCCEEDED", "refund_payment", refundOf("pi_chair", 5000, "x"))
	agent.Want("SUCCEEDED", "refund_payment", refundOf("pi_desk", 5000, "x"))
	agent.Want("PENDING awaiting_approval", "refund_payment", refundOf("pi_mug", 1, "Over the day's ceiling."))
	r.Want(rig.Operator(), "POST /v1/pauses", "", `{"scope": "agent", "name": "support"}`, http.StatusOK, "")
	agent.Want("PENDING paused", "list_payments", `{}`)
	if told := agent.Want("REJECTED rate_limited", "list_payments", `{}`); told.Error.RetryAfterMS == 0 {
		t.Errorf("it gave %s", told.Text)
	}
	r.WantRefunds(2, 2)
	audit := testkit.Decode[api.AuditPage](t, r.Want(rig.Operator(), "GET /v1/audit", "", "", http.StatusOK, ""))
	if len(audit.Calls) != 6 || audit.Calls[0].Verdict != run.Deny || audit.Calls[0].Actor != "customer-1" {
		t.Errorf("the audit has %+v", audit.Calls)
	}
}

func TestAStatusFollowsAnEffectThatFailsLater(t *testing.T) {
	t.Parallel()
	r, agent, _ := outside(t, rig.Config{})
	r.Bank.Inject(bank.PendRefund)
	accepted := agent.Want("SUCCEEDED", "refund_payment", refundOf("pi_mug", 100, "x"))
	r.Bank.Move("pending", "failed")
	r.Sweep(time.Hour)
	testkit.Eventually(t, "the failure is seen", func() bool { return r.View(accepted.Handle).Actions[0].Status == "failed" })
	agent.WantStatus("REJECTED refund_failed", accepted)
}

type contact struct {
	Email string `json:"email"`
	Score int    `json:"score"`
	Notes string `json:"notes"`
}

// contacts are a read that gives personal data, and one that takes it.
func contacts(sent *[]string) rig.Config {
	find := rig.Complete(tool.Spec[struct{ Size int }, contact]{
		Name: "find", Version: 1, Purpose: "Finds.", Risk: contract.Read, Trusted: []string{"email"},
		Execute: func(_ context.Context, _ tool.Call, in struct{ Size int }) (contact, error) {
			return contact{"ann@example.com", 4711, strings.Repeat("<", in.Size)}, nil
		},
	})
	find.Data.Hidden = []string{"score"}
	send := rig.Complete(tool.Spec[struct{ To string }, struct{}]{
		Name: "send", Version: 1, Purpose: "Sends.", Risk: contract.Read,
		Execute: func(_ context.Context, _ tool.Call, in struct{ To string }) (struct{}, error) {
			*sent = append(*sent, in.To)
			return struct{}{}, nil
		},
	})
	send.Data.Redacted = []string{"To"}
	files := rig.Support("[find, send]", "")
	files["support/policy.cedar"] += `forbid (principal, action == Action::"send", resource) unless { context.origin.To.trusted && !context.origin.To.user };`
	return rig.Config{Tools: []tool.Tool{tool.New(find), tool.New(send)}, Files: files}
}

func TestOnlyTheSameCallersTrustedResultVouchesAndItsPlaceholderIsRestored(t *testing.T) {
	t.Parallel()
	var sent []string
	r, agent, endpoint := outside(t, contacts(&sent))
	agent.Want("REJECTED denied_by_policy", "send", `{"To": "ann@example.com"}`)
	found := agent.Want("SUCCEEDED", "find", `{"Size": 0}`)
	placeholder := regexp.MustCompile(`\[email_\w+\]`).FindString(found.Text)
	if placeholder == "" || strings.Contains(found.Text, "ann@") || strings.Contains(found.Text, "score") || !strings.Contains(agent.Want("SUCCEEDED", "find", `{"Size": 1}`).Text, placeholder) {
		t.Fatalf("it gave %s", found.Text)
	}
	stranger := rig.Customer()
	stranger.ID = "customer-2"
	other := rig.Connect(t, rig.As(stranger, endpoint), "")
	other.Want("REJECTED denied_by_policy", "send", `{"To": "ann@example.com"}`)
	other.Want("REJECTED unknown_placeholder", "send", `{"To": "`+placeholder+`"}`)
	agent.Want("REJECTED denied_by_policy", "send", `{"To": "eve@example.com"}`)
	restored := agent.Want("SUCCEEDED", "send", `{"To": "`+placeholder+`"}`)
	raw := agent.Want("SUCCEEDED", "send", `{"To": "ann@example.com"}`)
	if !slices.Equal(sent, []string{"ann@example.com", "ann@example.com"}) {
		t.Errorf("the tool was given %q", sent)
	}
	if seen := r.Feed(restored.Handle) + r.Feed(raw.Handle) + r.Logs.String() + testkit.Encode(t, r.Replay(raw.Handle)); strings.Contains(seen, "ann@") {
		t.Errorf("a feed, a replay or a log has the address: %s", seen)
	}

	for _, id := range []string{"customer-1", "customer-2"} {
		r.Want(rig.Operator(), "POST /v1/subjects/erase", "", `{"tenant": "shop", "id": "`+id+`"}`, http.StatusOK, "")
	}
	testkit.Eventually(t, "erasure leaves no address", func() bool { return !strings.Contains(r.Runs.Contents(), "@example.com") })
}

func TestAVeryLargeResultComesInPieces(t *testing.T) {
	t.Parallel()
	_, agent, _ := outside(t, contacts(nil))
	if whole := agent.Want("SUCCEEDED", "find", `{"Size": 20000}`); whole.More != nil || len(whole.Output) < 20000 {
		t.Errorf("it gave %.200s", whole.Text)
	}
	cut := agent.Want("SUCCEEDED", "find", `{"Size": 100000}`)
	if cut.More == nil || len(cut.Text) > 1<<20 {
		t.Fatalf("it gave %d bytes", len(cut.Text))
	}
	if piece := agent.Want("SUCCEEDED", "fetch_result", testkit.Encode(t, cut.More)); !strings.Contains(piece.Text, "u003c") {
		t.Errorf("it gave %.200s", piece.Text)
	}
}

func TestAGuardrailSeesAnOutsideAgentsResult(t *testing.T) {
	t.Parallel()
	r, agent, _ := outside(t, rig.Config{Files: rig.Support("[search_articles]", "guardrail: {id: abc123, version: 2}\n")})
	r.Model.Guard(func(text string) (blocked, down bool) { return strings.Contains(text, "poison"), false })
	agent.Want("SUCCEEDED", "search_articles", `{"query": "mugs"}`)
	blocked := agent.Want("SUCCEEDED guardrail_intervened", "search_articles", `{"query": "poison"}`)
	if told := blocked.Text + string(r.View(blocked.Handle).Output); strings.Contains(told, "poison") {
		t.Errorf("it gave %s", told)
	}
}

func TestTheMCPRouteRefusesWhatIsNotACallersOwn(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	caller := testkit.Encode(t, rig.Customer())
	for _, c := range []struct {
		method, path, actor, origin string
		status                      int
	}{
		{"POST", "/mcp/support", caller, "", 200}, {"POST", "/mcp/support", "", "", 401}, {"POST", "/mcp/nobody", "", "", 401},
		{"POST", "/mcp/nobody", caller, "", 404}, {"GET", "/mcp/support", caller, "", 405}, {"POST", "/mcp/support", caller, "https://other.test", 403},
		{"GET", "/.well-known/oauth-protected-resource", "", "", 404},
	} {
		request, answer := httptest.NewRequest(c.method, c.path, strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`)), httptest.NewRecorder()
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, api.ActorHeader: {c.actor}, "Origin": {c.origin}}
		r.API.ServeHTTP(answer, request)
		if answer.Code != c.status {
			t.Errorf("%+v gave %d %s", c, answer.Code, answer.Body)
		}
	}
}

func TestAClientWithNoTokenIsToldTheIssuer(t *testing.T) {
	t.Parallel()
	event := events.APIGatewayV2HTTPRequest{Version: "2.0", RawPath: "/.well-known/oauth-protected-resource/mcp/support"}
	event.RequestContext.HTTP.Method, event.RequestContext.DomainName = "GET", "api.example.com"
	answer, err := gateway.Handler(routes.New(routes.Config{Issuer: "https://id.example.com"}))(t.Context(), event)
	if err != nil || !strings.HasPrefix(answer.Body, `{"resource":"https://api.example.com/mcp/support","authorization_servers":["https://id.example.com"]`) {
		t.Errorf("it gave %+v, %v", answer, err)
	}
}
