package slackapp_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/approve/notifier"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// workspace is a deployment with Slack, and the run that is waiting in it.
type workspace struct {
	*rig.Rig
	t  *testing.T
	id string
}

func deploy(t *testing.T, cfg rig.Config) *workspace {
	if cfg.Files == nil {
		cfg.Files = map[string]string{}
	}
	if cfg.Files["slack.yaml"] == "" {
		cfg.Files["slack.yaml"] = slackapi.Settings
	}
	return &workspace{Rig: rig.New(t, cfg), t: t}
}

func (w *workspace) ask(calls ...Block) *workspace {
	w.Model.Play(Call(calls...))
	request := rig.Request("a")
	request.Input = "Please refund pi_chair"
	w.id = w.Run(request).ID
	return w
}

func waiting(t *testing.T) *workspace {
	return deploy(t, rig.Config{}).ask(rig.Refund("pi_chair", 24000))
}

func (w *workspace) post(event events.APIGatewayV2HTTPRequest, status int, fragment string) string {
	w.t.Helper()
	response, err := w.Approve.Handle(w.t.Context(), notifier.Event{APIGatewayV2HTTPRequest: event})
	testkit.Must(w.t, err)
	if response.StatusCode != status || !strings.Contains(response.Body, fragment) || (fragment == "" && response.Body != "") {
		w.t.Fatalf("got %d %s, want %d %s", response.StatusCode, response.Body, status, fragment)
	}
	return response.Body
}

func signed(payload string) events.APIGatewayV2HTTPRequest {
	return slackapi.Event(slackapi.Form(payload), slackapi.SigningSecret, time.Now())
}

func (w *workspace) click(card slackapi.Message, member, action string) {
	w.t.Helper()
	w.post(signed(card.Click(member, action)), 200, "")
}

// card returns the only message, which must hold these fragments.
func (w *workspace) card(fragments ...string) slackapi.Message {
	w.t.Helper()
	messages := w.Slack.Messages()
	for _, fragment := range append(fragments, "") {
		if len(messages) != 1 || !strings.Contains(messages[0].Text(), fragment) {
			w.t.Fatalf("want one message that holds %q, got %s", fragment, testkit.Encode(w.t, messages))
		}
	}
	return messages[0]
}

func (w *workspace) wantClosed(fragments ...string) {
	w.t.Helper()
	if buttons := w.card(fragments...).Buttons(); len(buttons) > 0 {
		w.t.Errorf("a closed card has the buttons %v", buttons)
	}
}

func (w *workspace) wantTold(fragment string) {
	w.t.Helper()
	if told := w.Slack.Ephemerals(); len(told) == 0 || !strings.Contains(told[len(told)-1], fragment) {
		w.t.Fatalf("the clicker was told %q, want %q", told, fragment)
	}
}

func (w *workspace) form() slackapi.Message {
	views := w.Slack.Views()
	return views[len(views)-1]
}

func TestApprove(t *testing.T) {
	t.Parallel()
	w := waiting(t)
	expires := w.Pending()[0].ExpiresAt.Format("2006-01-02 15:04")
	card := w.card("refund_payment", "UNTRUSTED amount_minor = 24000", `• payment_id = "pi_chair"`, `"customer-1"`, "small-refund", "240.00 GBP was paid", expires)
	if card.Channel != "C0SHOP" || len(card.Buttons()) != 3 {
		t.Errorf("the card is in %s with the buttons %v", card.Channel, card.Buttons())
	}
	w.click(card, "U0ONE", "approve")
	w.WantEnd(w.Settle(w.id), run.FinalAnswer, "")
	w.WantRefunds(1, 1)
	w.wantClosed(`Approved by "approver-1"`, "24000")
}

func TestRejectWithAReason(t *testing.T) {
	t.Parallel()
	w := waiting(t)
	w.click(w.card(), "U0ONE", "reject")
	w.WantWaiting(w.Settle(w.id))
	w.post(signed(w.form().Submit("U0VIEWER", map[string]string{"reason": "no"})), 200, "needs the role")
	w.post(signed(w.form().Submit("U0ONE", map[string]string{"reason": "It arrived whole"})), 200, "")
	w.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	w.Settle(w.id)
	w.WantResults("It arrived whole")
	w.wantClosed("Rejected", "It arrived whole")
	w.WantRefunds(0, 0)
}

func TestF7OnlyAListedApproverCountsOnce(t *testing.T) {
	t.Parallel()
	t.Run("anyone else", func(t *testing.T) {
		w := waiting(t)
		for member, told := range map[string]string{"U0ANYONE": "not listed", "U0OTHER": "not listed", "U0VIEWER": "needs the role", "U0CUSTOMER": "their own request"} {
			for action := range w.card().Buttons() {
				w.click(w.card(), member, action)
				w.wantTold(told)
			}
		}
		w.post(signed(strings.ReplaceAll(w.card().Click("U0OTHER", "approve"), "shop", "other")), 200, "")
		w.wantTold("no such approval")
		w.post(signed(strings.Replace(w.card().Click("U0ONE", "approve"), w.Pending()[0].Digest, "other", 1)), 200, "")
		w.wantTold("digest")
		for _, field := range []string{`{"id":"`, `"team_id":"`} {
			w.post(signed(strings.Replace(w.card().Click("U0ONE", "approve"), field+slackapi.Workspace, field+"T0ELSE", 1)), 403, "wrong_workspace")
		}
		w.WantWaiting(w.Settle(w.id))
		if len(w.Slack.Views()) > 0 {
			t.Error("a form was opened")
		}
	})
	t.Run("an empty list", func(t *testing.T) {
		w := deploy(t, rig.Config{Files: map[string]string{"slack.yaml": "workspace: T0TEST\nchannels: {shop: C0SHOP}\nusers: []"}}).ask(rig.Refund("pi_chair", 24000))
		w.click(w.card(), "U0ONE", "approve")
		w.WantWaiting(w.Settle(w.id))
	})
	t.Run("a double click", func(t *testing.T) {
		w := waiting(t)
		card := w.card()
		for _, member := range []string{"U0ONE", "U0ONE", "U0TWO"} {
			w.click(card, member, "approve")
			w.Settle(w.id)
		}
		w.click(card, "U0TWO", "reject")
		w.wantTold("already decided")
		w.WantRefunds(1, 1)
	})
	t.Run("a late click", func(t *testing.T) {
		w := waiting(t)
		card := w.card()
		w.Sweep(25 * time.Hour)
		w.click(card, "U0ONE", "approve")
		w.wantTold("expired")
		w.Settle(w.id)
		w.wantClosed("Expired")
		w.WantRefunds(0, 0)
	})
	t.Run("one person with two accounts, and the API", func(t *testing.T) {
		w := deploy(t, rig.Config{Files: map[string]string{"support/policy.cedar": `@approvers("2") permit (principal, action, resource);`}}).ask(rig.Refund("pi_mug", 1))
		w.click(w.card("Needs 2"), "U0ONE", "approve")
		w.click(w.card(), "U0ONEAGAIN", "approve")
		w.Decide(w.Pending()[0].Approval, run.Approve)
		w.WantWaiting(w.Settle(w.id))
		w.click(w.card(`so far by "approver-1".`), "U0TWO", "approve")
		w.Settle(w.id)
		w.wantClosed(`"approver-1" and "approver-2"`)
		w.WantRefunds(1, 1)
	})
}

func TestF8TheSignatureIsCheckedOnTheBytesThatWereSent(t *testing.T) {
	t.Parallel()
	payload := func(w *workspace) string {
		return strings.Replace(w.card().Click("U0ONE", "approve"), "1.2.3", "1*2*3 ~", 1)
	}
	for name, encode := range map[string]func(string) events.APIGatewayV2HTTPRequest{
		"base64": func(body string) events.APIGatewayV2HTTPRequest {
			return slackapi.Event(body, slackapi.SigningSecret, time.Now())
		},
		"plain": func(body string) events.APIGatewayV2HTTPRequest {
			event := slackapi.Event(body, slackapi.SigningSecret, time.Now())
			event.Body, event.IsBase64Encoded = body, false
			return event
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := waiting(t)
			escaped := slackapi.Form(payload(w))
			mixed := strings.Replace(escaped, "%2A", "*", 1)
			swapped := encode(escaped)
			swapped.Headers = encode(mixed).Headers
			w.post(swapped, 401, "not signed")
			w.post(encode(mixed), 200, "")
			w.Settle(w.id)
			w.WantRefunds(1, 1)
		})
	}
	t.Run("and nothing else passes", func(t *testing.T) {
		w := waiting(t)
		body := slackapi.Form(payload(w))
		unsigned := signed(payload(w))
		delete(unsigned.Headers, "x-slack-signature")
		w.post(unsigned, 401, "not signed")
		w.post(slackapi.Event(body, "another secret", time.Now()), 401, "not signed")
		w.post(slackapi.Event(body, "", time.Now()), 401, "not signed")
		w.post(slackapi.Event(body, slackapi.SigningSecret, time.Now().Add(-6*time.Minute)), 401, "5 minutes")
		w.post(slackapi.Event(body, slackapi.SigningSecret, time.Now().Add(6*time.Minute)), 401, "5 minutes")
		w.post(signed("{"), 400, "malformed_payload")
		w.post(signed(strings.Repeat("x", 1<<20)), 400, "1048576")
		w.WantWaiting(w.Settle(w.id))
	})
}

func TestAClickIsAnsweredThoughSlackHangs(t *testing.T) {
	t.Parallel()
	w := waiting(t)
	w.Slack.Inject("views.open", slackapi.Hang)
	w.post(signed(w.card().Click("U0ONE", "edit")), 503, "unavailable")
}

func TestWithNoSlackTheEndpointSaysSo(t *testing.T) {
	t.Parallel()
	w := &workspace{Rig: rig.New(t, rig.Config{}), t: t}
	w.post(signed("{}"), 404, "slack_not_configured")
}

func TestSlacksOwnSamples(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob(testkit.Data(t, "lambda-slack-events/slack/*.json"))
	if err != nil || len(names) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			sample := testkit.Read(t, name)
			from := testkit.Decode[struct{ Team, User struct{ ID string } }](t, sample)
			w := deploy(t, rig.Config{Files: map[string]string{"slack.yaml": strings.NewReplacer(slackapi.Workspace, from.Team.ID, "U0TWO", from.User.ID).Replace(slackapi.Settings)}})
			w.ask(rig.Refund("pi_chair", 24000))
			w.post(signed(string(sample)), 200, "")
			w.WantWaiting(w.Settle(w.id))

			// With one of our buttons in it, the same payload approves.
			payload := testkit.Decode[map[string]any](t, sample)
			button := payload["actions"].([]any)[0].(map[string]any)
			button["action_id"], button["value"] = "approve", w.card().Buttons()["approve"]
			w.post(signed(testkit.Encode(t, payload)), 200, "")
			if effects := w.Settle(w.id).Effects; len(effects) != 1 || effects[0].Status != contract.Succeeded {
				t.Errorf("the effects are %+v", effects)
			}
		})
	}
}
