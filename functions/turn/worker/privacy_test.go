package worker_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/internal/test/collector"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

var placeholder = regexp.MustCompile(`\[(email|personal)_[0-9a-f]{12}\]`)

// The planted values. No pattern would find the first two secrets, or the name.
const (
	configuredSecret = "correct horse battery"
	toolsOwnSecret   = "staple-of-the-tool"
	shapedSecret     = "sk_" + "live_plantedplanted123"
	plantedName      = "Plantedname Example"
	plantedEmail     = "planted@example.com"
	plantedCard      = "4242 4242 4242 4242"
	plantedPhone     = "+44 7700 900123"
	hiddenField      = "internal-risk-score"
)

func secrets() []string { return []string{configuredSecret, toolsOwnSecret, shapedSecret} }

func planted() []string {
	return append(secrets(), plantedName, plantedEmail, plantedCard, plantedPhone, hiddenField)
}

func wantNone(t *testing.T, where, text string, values ...string) {
	t.Helper()
	for _, value := range values {
		if i := strings.Index(strings.ToLower(text), strings.ToLower(value)); i >= 0 {
			t.Errorf("%q is in %s: …%.200s", value, where, text[max(0, i-100):])
		}
	}
}

type profile struct {
	Name  string `json:"name"`
	Risk  string `json:"risk"`
	Notes string `json:"notes"`
}

// leaky has a read that gives away everything, in its output or in its error, and a tool that sends email.
func leaky(t *testing.T, settings string) (*rig.Rig, *mailbox) {
	everything := strings.Join(append(secrets(), plantedName, plantedEmail, plantedCard, plantedPhone), "; ")
	crm := func(env tool.Env) []tool.Tool {
		key := env.Secret("CRM_KEY")
		spec := rig.Complete(tool.Spec[lookUp, profile]{
			Name: "crm", Version: 1, Purpose: "Looks up.", Risk: contract.Read,
			Execute: func(ctx context.Context, _ tool.Call, in lookUp) (profile, error) {
				_, err := key(ctx)
				switch in.ID {
				case "refused":
					err = tool.Refuse(fault.NotFound, "refused", everything, everything)
				case "broken":
					err = errors.New(everything)
				}
				return profile{Name: plantedName, Risk: hiddenField, Notes: everything + strings.Repeat(" .", 600) + everything}, err
			},
		})
		spec.Data.Hidden, spec.Data.Masked, spec.Data.Secrets = []string{"risk"}, []string{"name"}, []string{"CRM_KEY"}
		return []tool.Tool{tool.New(spec)}
	}
	ses := &mailbox{}
	files := rig.Support("[crm, send_email, refund_payment]", settings)
	files["support/policy.cedar"] = `permit (principal, action in [Action::"crm", Action::"refund_payment"], resource);
		permit (principal, action == Action::"send_email", resource) when { context.origin.to.user };`
	files["support/helper.md"] = "You are the clerk."
	return rig.New(t, rig.Config{Files: files, Secrets: []string{configuredSecret}, Tools: slices.Concat(
		rig.Wire(t, crm, http.NotFoundHandler(), "CRM_KEY="+toolsOwnSecret),
		[]tool.Tool{ses.tool()},
	)}), ses
}

func mail(to, body string) Block {
	return Use("send_email", fmt.Sprintf(`{"to":%q,"reference":"r","subject":"s","body":%q}`, to, body))
}

func TestPlantedValuesReachOnlyWhereTheyBelong(t *testing.T) {
	t.Parallel()
	r, ses := leaky(t, "context: {compact_turns: 2, result_bytes: 1024}\nsub_agents: {helper: {purpose: Helps., tools: [crm]}}")
	traces := collector.Start(t)
	r.Trace(traces.URL)
	request := inConversation("a")
	request.Input = fmt.Sprintf("Mail %s. My key is %s, or %s.", plantedEmail, shapedSecret, configuredSecret)
	request.UntrustedInput = strings.Join([]string{plantedCard, plantedPhone, shapedSecret, configuredSecret}, ", ")
	summarizing(r, Say("A summary."), func(sent Request) Response {
		found := func(kind string) string {
			return regexp.MustCompile(`\[` + kind + `_\w{12}\]`).FindString(sent.Prose())
		}
		script := []Response{
			Call(Use("delegate_to_helper", `{"task":"Who is `+found("email")+`?"}`)),
			Call(Use("crm", `{"id":"refused"}`), Use("crm", `{"id":"broken"}`), Use("crm", `{"id":"ok"}`)),
			Call(Use("fetch_result", `{"result_id":"`+request.RunID()+`/2/3","offset":1000}`), mail(found("card"), "Not an address, so its schema quotes it.")),
			Call(Text("Writing to "+found("email")), mail(found("email"), "Dear "+found("personal")),
				Use("refund_payment", `{"payment_id":"pi_mug","amount_minor":1,"currency":"gbp","reason":"`+found("email")+`"}`), rig.Refund("pi_mug", 1)),
		}
		if strings.Contains(*sent.System[0].Text, "clerk") {
			script = []Response{Call(Use("crm", `{"id":"ok"}`))}
		}
		if sent.Step() < len(script) && !strings.Contains(sent.Prose(), "Request ") {
			return script[sent.Step()]
		}
		return Say(found("personal") + " at " + found("email"))
	})
	views := []run.View{r.Run(request), r.Run(inConversation("b")), r.Run(inConversation("c"))}
	if want := `{"reply":"` + plantedName + " at " + plantedEmail + `"}`; string(views[0].Output) != want || string(views[1].Output) != want || views[2].Usage.Steps != 2 {
		t.Fatalf("the runs are %+v", views)
	}
	if sent := string(views[0].Effects[0].Arguments); !strings.Contains(sent, "Dear "+plantedName) || !slices.Equal(ses.Effects(), []string{"sent to [" + plantedEmail + "]"}) {
		t.Errorf("the email was %s, and the sandbox has %q", sent, ses.Effects())
	}

	wantNone(t, "a field that takes no placeholder", testkit.Encode(t, r.Bank.Refunds()), planted()...)
	wantNone(t, "a prompt", testkit.Encode(t, r.Model.Requests()), planted()...)
	wantNone(t, "the log", r.Logs.String()+r.MetricLog.String(), append(planted(), request.Actor.ID)...)
	wantNone(t, "the operator's list", string(r.Want(rig.Operator(), "GET /v1/activity", "", "", 200, "send_email")), planted()...)
	wantNone(t, "the audit", string(r.Want(rig.Operator(), "GET /v1/audit", "", "", 200, "send_email")), planted()...)
	wantNone(t, "the journal", r.Runs.Contents(), toolsOwnSecret)
	runs, _, err := r.Journal.Index.OfCaller(t.Context(), request.Actor, journal.Page{Limit: 9})
	testkit.Must(t, err)
	for _, listed := range runs {
		trace, answer, _ := strings.Cut(r.Feed(listed.ID), `"type":"finished"`)
		wantNone(t, "the feed", trace, planted()...)
		attributesOf(t, traces.Spans(listed.ID), "invoke_agent")
		wantNone(t, "a span", fmt.Sprint(traces.Spans(listed.ID)), append(planted(), request.Actor.ID)...)
		wantNone(t, "the answer", answer, secrets()...)
		wantNone(t, "a replay", testkit.Encode(t, r.Replay(listed.ID)), planted()...)
	}
}

func TestASecretInAResultIsNotStored(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Tools: []tool.Tool{echo()}, Files: rig.Support("[echo]", ""), Secrets: []string{configuredSecret},
		Answer: `{"status":"SUCCEEDED","output":{"text":"` + configuredSecret + " " + shapedSecret + `"}}`})
	r.Model.Play(echoN(1))
	r.Run(rig.Request("a"))
	r.WantResults("[secret] [secret]")
	wantNone(t, "the journal", r.Runs.Contents(), secrets()...)
}

func TestAPlaceholderConfersNoTrustAndNoOtherConversationsValue(t *testing.T) {
	t.Parallel()
	r, ses := leaky(t, "")
	request, seen := inConversation("a"), ""
	request.UntrustedInput = "Write to " + plantedEmail
	r.Model.Respond(func(sent Request) Response {
		seen = cmp.Or(seen, placeholder.FindString(sent.Prose()))
		if sent.Results() != nil {
			return Say("Done.")
		}
		return Call(Use("send_email", fmt.Sprintf(`{"to":%q,"reference":"r%d","subject":"s","body":"b"}`, seen, sent.Step())))
	})
	waiting := r.Run(request)
	approval := r.WantWaiting(waiting)
	if !strings.Contains(string(approval.Arguments), plantedEmail) {
		t.Errorf("the approver is shown %s", approval.Arguments)
	}
	r.Run(rig.Request("elsewhere"))
	r.WantResults("unknown_placeholder")

	r.Cast(rig.Approver(1), approval, views.Ballot{Choice: run.Edit, Arguments: bytes.Replace(approval.Arguments, []byte(plantedEmail), []byte("edited@shapeless"), 1)}, 200, "")
	r.Settle(waiting.ID)
	r.WantResults("recipient_not_allowed")
	request.RequestID = "b"
	waiting = r.Run(request)
	approval = r.WantWaiting(waiting)
	edited := strings.Replace(string(approval.Arguments), plantedEmail, "edited@example.com", 1)
	r.Cast(rig.Approver(1), approval, views.Ballot{Choice: run.Edit, Arguments: []byte(edited), Reason: "Ring " + plantedPhone}, 200, "")
	r.Cast(rig.Approver(2), r.WantWaiting(r.Settle(waiting.ID)), views.Ballot{Choice: run.Reject, Reason: plantedCard + " " + shapedSecret}, 200, "")
	r.Settle(waiting.ID)
	r.WantResults("approval_rejected")
	wantNone(t, "a prompt or the feed", testkit.Encode(t, r.Model.Requests())+r.Feed(waiting.ID), append(planted(), "edited@")...)
	if len(ses.Effects()) > 0 {
		t.Errorf("the sandbox has %q", ses.Effects())
	}
}

func TestAnAgentCanBeLeftToReadPersonalDataButNeverSecrets(t *testing.T) {
	t.Parallel()
	r, request := echoing(t, "personal_data: [card]"), rig.Request("a")
	request.Input = strings.Join([]string{plantedEmail, plantedCard, shapedSecret}, " and ")
	r.Run(request)
	wantPrompt(t, r, plantedEmail, 1)
	wantNone(t, "the prompt", r.Model.Last().Prose(), plantedCard, shapedSecret)
}

func TestAGuardrailCoversToolResults(t *testing.T) {
	t.Parallel()
	harmful := Use("echo", `{"text":"harm","times":2}`)
	t.Run("a blocked result is never sent, in this run or a later", func(t *testing.T) {
		r, outages := echoing(t, guarded), 2
		r.Model.Guard(func(text string) (blocked, down bool) {
			outages--
			return strings.Contains(text, "harmharm") || strings.Contains(text, "refund_id"), outages >= 0
		})
		request := inConversation("a")
		r.Model.Play(Call(harmful, echoN(7).Content[0], rig.Refund("pi_mug", 100)), Call(Use("fetch_result", `{"result_id":"`+request.RunID()+`/1/1","offset":38}`)))
		view := r.Run(request)
		r.WantEnd(view, run.FinalAnswer, "")
		if view.Usage.Steps != 3 || !strings.Contains(string(r.Model.Last().Guardrail), `"guardrailVersion":"2"`) {
			t.Errorf("the usage is %+v, and the guardrail %s", view.Usage, r.Model.Last().Guardrail)
		}
		if results := r.Model.Requests()[1].Results(); !strings.Contains(results[1], `"n":7`) || !strings.Contains(results[2], `"status":"SUCCEEDED","error"`) {
			t.Errorf("the model was sent %q", results)
		}
		r.Run(inConversation("b"))
		r.Replay(view.ID)
		wantNone(t, "a prompt", testkit.Encode(t, r.Model.Requests()), "rmharm", "refund_id")
	})
	t.Run("nothing is sent unchecked while the guardrail is down", func(t *testing.T) {
		r := echoing(t, guarded)
		r.Model.Guard(func(string) (blocked, down bool) { return false, true })
		r.Model.Play(Call(harmful))
		r.WantEnd(r.Run(inConversation("a")), run.TimeLimit, "age_limit")
		r.Run(inConversation("b"))
		wantNone(t, "a prompt", testkit.Encode(t, r.Model.Requests()), "harmharm")
	})
}

// mailbox is a tool that may be given personal data, and what it has sent.
type mailbox struct {
	mu   sync.Mutex
	sent []string
}

func (m *mailbox) tool() tool.Tool {
	type message struct {
		To        string `json:"to" normalize:"lower" pattern:"^[A-Za-z0-9._+'-]{1,64}@[A-Za-z0-9.-]{1,189}$"`
		Reference string `json:"reference"`
		Subject   string `json:"subject" max:"200"`
		Body      string `json:"body" max:"10000"`
	}
	spec := rig.Complete(tool.Spec[message, struct{}]{
		Name: "send_email", Version: 1, Purpose: "Sends an email.", Risk: contract.Irreversible, ModelText: []string{"subject", "body"},
		Effect:        &tool.Effect{KeyFields: []string{"to", "reference"}, Window: time.Hour, ResourceField: "reference"},
		Preconditions: map[string]string{"recipient_not_allowed": "The recipient is at example.com."},
		Prepare: func(_ context.Context, _ tool.Call, in message) (tool.Plan, error) {
			plan := tool.Plan{Preview: "Email " + in.To}
			if !strings.HasSuffix(in.To, "@example.com") {
				plan.Refusal = tool.Refuse(fault.Usage, "recipient_not_allowed", "nothing may be sent to "+in.To, "")
			}
			return plan, nil
		},
		Execute: func(_ context.Context, _ tool.Call, in message) (struct{}, error) {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.sent = append(m.sent, "sent to ["+in.To+"]")
			return struct{}{}, nil
		},
	})
	spec.Data.Redacted = []string{"to", "subject", "body"}
	return tool.New(spec)
}

func (m *mailbox) Effects() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.sent)
}
