//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
)

func (d *deployment) outsideAgent(t *testing.T) {
	const refund = `{"payment_id": "pi_desk", "amount_minor": 8000, "currency": "gbp", "reason": "It wobbles."}`
	d.stripe.Sell("pi_desk", 9000, "gbp")
	requests, asked, base := d.stripe.Requests(), len(d.model.Requests()), d.stack.Outputs["ApiUrl"]
	agent := rig.Connect(t, &mcp.StreamableClientTransport{Endpoint: base + "/mcp/support", HTTPClient: d.as("customer").HTTP}, "")
	waiting := agent.Want("PENDING awaiting_approval", "refund_payment", refund)
	agent.Want("PENDING awaiting_approval", "refund_payment", refund)
	if d.stripe.Requests() != requests {
		t.Fatal("Stripe was asked for a refund before anyone approved it")
	}
	d.fromSlack(t, d.card(t, run.Approval{ID: waiting.ApprovalID}).Click("U0ONE", "approve"), slackapi.SigningSecret, http.StatusOK)
	agent.WantStatus("SUCCEEDED", waiting)

	t.Log("The same call comes again in plain HTTP, and over stdio from an IAM principal who acts for the customer.")
	view, err := d.as("customer").Call(t.Context(), "again", client.Call{Agent: "support", Tool: "refund_payment", Arguments: []byte(refund)})
	testkit.Must(t, err)
	stdio := exec.CommandContext(t.Context(), strings.TrimSpace(d.shell(t, user{}, "command -v interlock", 0)), "mcp", "support", "--stack", "full", "--actor", testkit.Encode(t, demo.Customer()))
	stdio.Env, stdio.Dir = slices.Concat(d.clone.Env, d.operator.env, []string{"HTTP_PROXY=" + d.url, "NO_PROXY=", "no_proxy="}), t.TempDir()
	rig.Connect(t, &mcp.CommandTransport{Command: stdio}, "2025-11-25").Want("ALREADY_APPLIED", "refund_payment", refund)
	if view.Actions[0].Status != "already_applied" || d.stripe.Requests() != requests+1 || len(d.model.Requests()) != asked {
		t.Errorf("Stripe was asked %d times, and the run is %+v", d.stripe.Requests()-requests, view)
	}

	t.Log("With no token, a client is refused, and can learn where to get one.")
	for path, want := range map[string]string{"/mcp/support": "Unauthorized", "/.well-known/oauth-protected-resource/mcp/support": d.issuer.url} {
		response, err := d.http("").Get(base + path)
		testkit.Must(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if !strings.Contains(string(body), want) {
			t.Errorf("%s gave %s %s", path, response.Status, body)
		}
	}
}
