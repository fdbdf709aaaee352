//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/books"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// TestTheStack deploys template.yaml with sam, to ministack. Its parts share one stack, and the last two judge all that went before.
func TestTheStack(t *testing.T) {
	t.Parallel()
	d := build(t)
	d.deploy("", 0)
	d.shell(t, user{}, `interlock run support Hello --stack interlock`, 0, "Done.", "final_answer")
	d.script("No Stripe", Call(Use("list_payments", "{}")))
	d.shell(t, user{}, `interlock run support "No Stripe" --stack interlock --actor '`+testkit.Encode(t, demo.Customer())+`'`, 0, "not_configured")
	d.shell(t, user{}, `interlock doctor --stack interlock`, 0, "off     secret StripeRefundKeyArn", "off     Slack", "principals: [{id:")

	d.deployInFull()
	d.loseWakeUp.Store(true)
	unwoken := ask(t, d.as("customer"), "support", "Nobody is told of this")
	for _, part := range []struct {
		name string
		test func(*deployment, *testing.T)
	}{
		{"from the API, through a click in Slack, to one refund", (*deployment).refund},
		{"the state machine's other endings", (*deployment).otherEndings},
		{"a later message, and a withdrawal", (*deployment).changeOfMind},
		{"who may call", (*deployment).callers},
		{"a helpdesk", (*deployment).producer},
		{"an MCP call, through an approval, to one refund", (*deployment).outsideAgent},
		{"a browser's routes, from a photo through a confirmation to a streamed reply", (*deployment).chat},
		{"casework", (*deployment).casework},
		{"prod is gated", (*deployment).prod},
		{"a stack that is made again", (*deployment).madeAgain},
		{"the scheduled sweep replaces a lost wake-up", func(d *deployment, t *testing.T) { await(t, d.as("customer"), unwoken, run.Done) }},
		{"the command line", (*deployment).commands}, // After the sweep, since resuming also wakes what is due.
		{"the daily verification", (*deployment).books},
		{"retention", (*deployment).erasure},
		{"logs", (*deployment).logs},
		{"IAM", (*deployment).simulate},
	} {
		t.Run(part.name, func(t *testing.T) { part.test(d, t) })
	}
}

func (d *deployment) callers(t *testing.T) {
	stranger := client.Client{URL: d.stack.Outputs["ApiUrl"], HTTP: d.http(d.issuer.token(t, "customer", "another-api"))}
	unsigned := client.Client{URL: d.stack.Outputs["IamApiUrl"], HTTP: d.http(""), Actor: demo.Staff()}
	for _, api := range []client.Client{stranger, unsigned} {
		if caller, err := api.Caller(t.Context()); fault.From(err).Code != "gateway_refused" {
			t.Errorf("%s let in %+v (error %v)", api.URL, caller, err)
		}
	}
	posing := d.as("customer")
	posing.Actor = demo.Staff()
	if caller, err := posing.Caller(t.Context()); err != nil || !reflect.DeepEqual(caller, demo.Customer()) {
		t.Errorf("a token's caller is %+v (error %v)", caller, err)
	}
	if caller, err := d.as("trainee approver").Caller(t.Context()); err != nil || !slices.Equal(caller.Roles, []string{"trainee approver"}) {
		t.Errorf("a trainee is %+v (error %v)", caller, err)
	}
	d.shell(t, d.operator, `interlock run support Hello --stack full --actor '{"id":"Zoë 😀","tenant":"shop","roles":["customer"]}'`, 0, "final_answer")
	d.shell(t, d.operator, `interlock run support Hello --stack full --actor '{"id":"u","tenant":"bank"}'`, 5, "may_not_act_for")
	d.shell(t, user{}, `interlock runs list --stack full`, 5, "not_an_operator")
	d.shell(t, d.helpdesk, `interlock runs list --stack full`, 5)
	d.shell(t, d.operator, `INTERLOCK_TOKEN=`+d.issuer.token(t, "viewer", "interlock")+` interlock approvals list --stack full`, 0, `["viewer"]`)
}

func (d *deployment) commands(t *testing.T) {
	as := " --stack full --actor '" + testkit.Encode(t, demo.Customer()) + "'"
	d.script("By hand", Call(rig.Refund("pi_chair", 5100)))
	waiting := testkit.Decode[run.View](t, []byte(d.shell(t, d.operator, `interlock run support "By hand" --key k --json`+as+" 2>/dev/null", 4)))
	d.shell(t, d.operator, `interlock approvals list --stack full && interlock approvals approve --stack full `+waiting.WaitingFor[0].ID, 0, "approve: refund_payment")
	await(t, d.as("customer"), waiting.ID, run.Done)
	d.shell(t, d.operator, `interlock run support "By hand" --key k`+as, 0, "effect: SUCCEEDED")
	d.shell(t, d.operator, `interlock runs list --stack full --tool refund_payment --reason final_answer --since 1h`, 0, waiting.ID)
	d.shell(t, d.operator, `interlock trace --stack full `+waiting.ID, 0, "├─ approval")
	d.shell(t, d.operator, `interlock replay --stack full `+waiting.ID, 0, "0 of 2 decisions would differ")
	d.shell(t, d.operator, `interlock audit --stack full --run `+waiting.ID, 0, `"approved_by":["operator-1"]`)
	d.shell(t, d.operator, `interlock pause agent support --stack full && interlock run support Paused --key p`+as, 4, "paused")
	d.shell(t, d.operator, `interlock resume agent support --stack full`, 0)
	await(t, d.as("customer"), rig.Request("p").RunID(), run.Done)
	d.shell(t, user{}, `interlock doctor --stack full`, 0, "ok      secret StripeRefundKeyArn", "ok      Slack", "ok      model global.")
	d.shell(t, d.operator, `interlock doctor --stack full`, 0, "ok      API", "you may not check it")
	d.shell(t, user{}, `interlock effects list --stack fool`, 1, "stack_not_found")

	commands := regexp.MustCompile(`Find them: (.*)"`).FindAllStringSubmatch(d.clone.Read("template.yaml"), -1)
	for _, command := range commands {
		d.shell(t, d.operator, strings.ReplaceAll(command[1], "${AWS::StackName}", "full"), 0)
	}
	if alarms := strings.Count(d.clone.Read("template.yaml"), "AWS::CloudWatch::Alarm"); len(commands) != alarms {
		t.Errorf("%d alarms have %d commands", alarms, len(commands))
	}
}

// books sends the sweep what its daily rule would, since the emulator's clock cannot be moved to then.
func (d *deployment) books(t *testing.T) {
	d.stripe.Tamper(func(refunds []sandbox.Refund) []sandbox.Refund { return refunds[1:] })
	input := regexp.MustCompile(`cron\(.*Input: '(.*)'`).FindStringSubmatch(d.clone.Read("template.yaml"))[1]
	_, err := lambda.NewFromConfig(testkit.AWS(d.url)).Invoke(t.Context(), &lambda.InvokeInput{FunctionName: new(d.resources["SweepFunction"]), Payload: []byte(input)})
	testkit.Must(t, err)
	operator := d.as(actor.OperatorRole).Routes()
	testkit.Eventually(t, "the day's verification found the refund that is gone", func() bool {
		found, err := operator.GetVerification(t.Context(), api.VerificationQuery{ID: books.DailyID(time.Now())})
		return err == nil && found.Ended() && len(found.Found) == 1 && found.Found[0].Kind == contract.Missing
	})
	d.shell(t, d.operator, `interlock effects verify --since 1d --stack full`, 1, "missing", "Differences: 1.")
	d.shell(t, d.operator, `interlock replay --since 1d --stack full && interlock approvals report --since 1d --stack full`, 0, "approvals saved", "refund_payment")
}

func (d *deployment) prod(t *testing.T) {
	release := regexp.MustCompile(`override with "(\w+)"`).FindStringSubmatch(d.shell(t, user{}, "interlock gate", 1))[1]
	if refusal := d.deployAgain("--config-env prod", 1); !strings.Contains(refusal, "ReleaseGate") || !strings.Contains(refusal, "attest") {
		t.Fatalf("sam said:\n%s", refusal)
	}
	d.shell(t, user{}, "interlock runs list --stack interlock-prod", 1, "stack_not_found")
	d.deployAgain(`--config-env prod --parameter-overrides Stage=prod 'AttestationOverride="`+release+` The emulator has no live model."'`, 0)
	if record := d.find("interlock-prod").Outputs["Release"]; !strings.Contains(record, "no live model") {
		t.Errorf("the release is recorded as %q", record)
	}
}

// erasure is here for its deletes, which no other part makes. TTL must delete nothing that matters.
func (d *deployment) erasure(t *testing.T) {
	d.shell(t, d.operator, `interlock subject erase customer-1 --tenant shop --stack full --patience 1m`, 0, "Erased")
	d.shell(t, d.operator, `interlock subject erase caseworker-1 --tenant shop --stack full --patience 1m`, 0, "Erased 1 runs")
	if left := d.storedFiles(t); left > 0 {
		t.Errorf("%d attachments are left", left)
	}
	lapsing := map[string]bool{}
	for _, c := range d.seen() {
		if !bytes.Contains(c.body, []byte(`"ttl":{"N"`)) {
			continue
		}
		type put struct {
			Item struct{ PK, SK, TTL struct{ S, N string } }
		}
		request := testkit.Decode[struct {
			put
			TransactItems []struct{ Put put }
		}](t, c.body)
		for _, write := range append(request.TransactItems, struct{ Put put }{request.put}) {
			switch item := write.Put.Item; {
			case item.TTL.N == "":
			case strings.HasPrefix(item.PK.S, "quota#"):
				lapsing["rate count"] = true
			case item.PK.S == "verifications", strings.HasPrefix(item.PK.S, "differences#"):
				lapsing["verification"] = true
			default:
				lapsing[item.SK.S] = true
			}
		}
	}
	if !maps.Equal(lapsing, map[string]bool{"token": true, "rate count": true, "draft": true, "verification": true}) {
		t.Errorf("these had a ttl, which only task tokens, rate counts, drafts and verifications must: %v", lapsing)
	}
}

func (d *deployment) logs(t *testing.T) {
	var text strings.Builder
	for _, event := range testkit.Decode[struct{ Events []struct{ Message string } }](t, d.post("logs", "Logs_20140328.FilterLogEvents", "application/x-amz-json-1.1",
		fmt.Sprintf(`{"logGroupName":%q}`, d.stack.Outputs["LogGroupName"]))).Events {
		text.WriteString(event.Message + "\n")
	}
	for _, line := range []string{`"msg":"run accepted","run_id":"run_`, `"msg":"run ended","run_id":"run_`, `"TaskSuccess":1.*"Namespace":"Interlock/full"`,
		`"Sweeps":1.*"Namespace":"Interlock/full"`, `"BooksUnbalanced":1.*"Namespace":"Interlock/full"`, `"CardFailures":1.*"Namespace":"Interlock/full"`} {
		if !regexp.MustCompile(line).MatchString(text.String()) {
			t.Errorf("the log group has no line with %s", line)
		}
	}
}
