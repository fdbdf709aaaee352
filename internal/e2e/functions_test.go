//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/testkit"
	. "interlock/internal/testkit/converse"
	"interlock/internal/testkit/rig"
	"interlock/shared/run"
)

func TestTheRealFunctions(t *testing.T) {
	d := deploy(t, nil)
	d.model.Follow(Call(Use("list_payments", "{}")), Call(rig.Refund("pi_chair", 24000)))
	d.stripe.Inject(sandbox.DropResponse)

	id := testkit.Decode[run.View](t, d.api("customer", "POST", "/v1/runs", `{"agent":"support","input":"Refund the chair","conversation_id":"c"}`)).ID
	if view := d.work(id); view.Status != run.Waiting || !strings.Contains(d.model.Last().Prose(), "pi_chair") {
		t.Fatalf("the run is %+v", view)
	}
	approval := testkit.Decode[struct{ Approvals []run.Approval }](t, d.api("approver", "GET", "/v1/approvals", "")).Approvals[0]
	d.api("approver", "POST", "/v1/approvals/"+approval.ID+"/decision", fmt.Sprintf(`{"decision":"approve","digest":%q}`, approval.Digest))
	if view := d.work(id); view.Reason != run.FinalAnswer || len(view.Effects) != 1 || d.stripe.Requests() != 1 {
		t.Fatalf("%d refund requests, and the run is %+v", d.stripe.Requests(), view)
	}

	t.Log("A producer's request gets past a poison message in its group.")
	d.produce("poison", "not JSON")
	d.produce("sound", testkit.Encode(t, rig.Request("sound")))
	if view := d.work(rig.Request("sound").RunID()); view.Reason != run.FinalAnswer || d.stripe.Requests() != 1 {
		t.Fatalf("%d refund requests, and the run is %+v", d.stripe.Requests(), view)
	}
	dead := ""
	d.poll("DeadLetterQueue", func(m events.SQSMessage) { dead = m.Body + *m.MessageAttributes["error"].StringValue })
	if !strings.Contains(dead, `not JSON{"category":"validation","code":"malformed_json"`) {
		t.Fatalf("the dead letter is %q", dead)
	}

	t.Log("An operator pauses the agent, and resumes it.")
	d.api("interlock-operator", "POST", "/v1/pauses", `{"scope":"agent","name":"support"}`)
	d.produce("paused", testkit.Encode(t, rig.Request("paused")))
	if view := d.work(rig.Request("paused").RunID()); view.Held == nil {
		t.Fatalf("the run is %+v", view)
	}
	d.api("interlock-operator", "POST", "/v1/pauses/resume", `{"scope":"agent","name":"support"}`)
	if view := d.work(rig.Request("paused").RunID()); view.Reason != run.FinalAnswer {
		t.Fatalf("the run is %+v", view)
	}

	t.Log("The sweep replaces a lost wake-up.")
	d.produce("waits", testkit.Encode(t, rig.Request("waits")))
	d.model.Follow(Call(Use("refund_payment", `{"payment_id":"pi_poster","amount_minor":1,"currency":"eur","reason":"r"}`)))
	id = d.work(rig.Request("waits").RunID()).ID
	d.api("customer", "POST", "/v1/runs/"+id+"/cancel", "")
	d.poll("Queue", func(events.SQSMessage) {})
	if woken := string(d.invoke("sweep", events.EventBridgeEvent{Source: "aws.events"})); woken != "1" || d.work(id).Reason != run.Cancelled {
		t.Fatalf("the sweep woke %s, and the run is %+v", woken, d.work(id))
	}
	d.awaitExecutions()
}
