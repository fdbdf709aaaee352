package slackapp_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"interlock/functions/approve/slackapp"
	"interlock/internal/domain/run"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

type letter struct {
	Body string `json:"body"`
}

// writing asks about a letter, whose tool repeats the start of it in its preview.
func writing(t *testing.T, body string) *workspace {
	post := rig.Tool(tool.Spec[letter, string]{
		Name: "post", Version: 1, Purpose: "Posts a letter.", Risk: contract.Read,
		Prepare: func(_ context.Context, _ tool.Call, in letter) (tool.Plan, error) {
			return tool.Plan{Preview: fmt.Sprintf("%.100s", in.Body)}, nil
		},
		Execute: func(context.Context, tool.Call, letter) (string, error) { return "", nil },
	})
	files := rig.Support("[post]", "")
	files["support/policy.cedar"] = ""
	return deploy(t, rig.Config{Tools: []tool.Tool{post}, Files: files}).ask(Use("post", testkit.Encode(t, letter{body})))
}

func TestModelTextIsInert(t *testing.T) {
	t.Parallel()
	card := writing(t, "<!channel> <https://a.test|bank> &lt; *b* :tada: \u202egpj\u200b\nApproved by \"boss\"").
		card(`<!channel> <https://a.test|bank> &lt; *b* :tada: \u202egpj\u200b\nApproved by \"boss\"`)
	sent := testkit.Encode(t, testkit.Decode[any](t, card.Blocks)) + card.Fallback
	for _, live := range []string{`\u003c`, "<", "mrkdwn", `"emoji":true`, "\u202e", "\u200b", `\nApproved by \"boss`} {
		if strings.Contains(sent, live) {
			t.Errorf("%q is in %s", live, sent)
		}
	}
}

func TestWhatIsApprovedIsNeverCut(t *testing.T) {
	t.Parallel()
	t.Run("a long action is shown whole", func(t *testing.T) {
		body := strings.Repeat("é&0123456789", 500)
		if buttons := writing(t, body).card(body).Buttons(); buttons["approve"] == "" || buttons["edit"] != "" {
			t.Errorf("the buttons are %v", buttons)
		}
	})
	t.Run("one that is too long cannot be approved there", func(t *testing.T) {
		w := writing(t, strings.Repeat("0123456789", 2000))
		if buttons := w.card("too long", "interlock approvals show apr_").Buttons(); len(buttons) != 1 || buttons["reject"] == "" {
			t.Errorf("the buttons are %v", buttons)
		}
		w.Decide(w.Pending()[0].Approval, run.Approve)
		w.Settle(w.id)
		w.wantClosed("Approved")
	})
}

func TestACardThatCannotBePostedIsRetriedAndCounted(t *testing.T) {
	t.Parallel()
	w := deploy(t, rig.Config{})
	w.Slack.Inject("chat.postMessage", "not_in_channel", slackapi.Throttle, slackapi.PostThenFail)
	w.ask(rig.Refund("pi_chair", 24000))
	for _, step := range []struct {
		after time.Duration
		want  string
	}{{0, "1 not_in_channel"}, {time.Minute, "2 rate_limited"}, {time.Minute, "2 rate_limited"}, {2 * time.Minute, "3 internal_error"}, {time.Minute, "3 internal_error"}} {
		w.Clock.Skip(step.after)
		w.ShowCards()
		if card := w.Pending()[0].Card; fmt.Sprint(card.Failures, " ", card.LastError) != step.want {
			t.Fatalf("the card is %+v, want %s", card, step.want)
		}
	}
	w.Slack.Inject("chat.update", "internal_error")
	w.click(w.card(), "U0ONE", "approve") // The one that Slack posted while it answered with an error.
	w.Settle(w.id)
	w.Clock.Skip(time.Minute)
	w.ShowCards()
	w.wantClosed("Approved")
}

func TestCancellingWithdrawsEveryCard(t *testing.T) {
	t.Parallel()
	w := deploy(t, rig.Config{}).ask(rig.Refund("pi_chair", 6000), rig.Refund("pi_chair", 7000))
	before := w.Slack.Messages()
	w.Cancel(w.id)
	w.Settle(w.id)
	for i, card := range w.Slack.Messages() {
		w.click(before[i], "U0ONE", "approve")
		w.wantTold("no longer waiting")
		if !strings.Contains(card.Text(), "Withdrawn") || len(card.Buttons()) > 0 {
			t.Errorf("a card says %s", card.Text())
		}
	}
	w.WantRefunds(0, 0)
	if len(before) != 2 {
		t.Errorf("there were %d cards", len(before))
	}
}

func TestAFailureBetweenHopsLosesNothing(t *testing.T) {
	t.Parallel()
	t.Run("the workflow is down", func(t *testing.T) {
		w := deploy(t, rig.Config{})
		restore := func() {
			w.Workflow.Down.Store(false)
			w.Sweep(time.Minute)
			w.Settle(w.id)
		}
		w.Workflow.Down.Store(true)
		w.ask(rig.Refund("pi_chair", 24000))
		if len(w.Slack.Messages()) > 0 {
			t.Fatal("a card was posted")
		}
		restore()

		w.Workflow.Down.Store(true)
		w.Queue.Break(errors.New("the queue is down"))
		w.click(w.card(), "U0ONE", "approve")
		w.Queue.Break(nil)
		w.Sweep(6 * time.Minute)
		w.WantEnd(w.Settle(w.id), run.FinalAnswer, "")
		restore()
		w.wantClosed("Approved")
	})
	for _, point := range []rig.Point{rig.BeforeCommit, rig.AfterCommit} {
		for nth := 1; nth <= 10; nth++ {
			t.Run(fmt.Sprint("the worker dies ", point, " ", nth), func(t *testing.T) {
				w := deploy(t, rig.Config{})
				w.DieAt(point, nth)
				w.Model.Follow(Call(rig.Refund("pi_chair", 24000)))
				id := w.Run(rig.Request("a")).ID
				for _, then := range []func(){func() { w.click(w.card(), "U0ONE", "approve") }, func() { w.wantClosed("Approved") }} {
					w.Settle(id)
					w.Sweep(6 * time.Minute)
					w.Settle(id)
					then()
				}
				w.WantRefunds(1, 1)
			})
		}
	}
}

func TestAnUncertainEffectIsAskedAboutInSlack(t *testing.T) {
	t.Parallel()
	w := deploy(t, rig.Config{})
	w.Bank.Inject(bank.StoredError)
	card := w.ask(rig.Refund("pi_mug", 100)).card("Did this happen?", "pi_mug")
	if buttons := card.Buttons(); len(buttons) != 2 || buttons["happened"] == "" {
		t.Fatalf("the buttons are %v", buttons)
	}
	w.click(card, "U0ONE", "did_not_happen")
	w.Settle(w.id)
	w.wantClosed("It did not happen")
	w.Model.Play(Call(rig.Refund("pi_mug", 100)))
	w.Run(rig.Request("b"))
	w.WantResults("SUCCEEDED")
}

func TestMistakesInTheSettings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ from, to, want string }{
		{"T0TEST", "acme", `:1: "acme" is not a workspace ID`},
		{"C0SHOP", `"#approvals"`, `:2: "#approvals" is not a channel ID`},
		{"U0TWO", "sam", `:6: "sam" is not a member ID`},
		{"U0TWO", "U0ONE", ":6: U0ONE is listed twice"},
		{"actor: approver-2, ", "", ":6: actor is required"},
		{"tenant: other", "tenant: Other", `:9: the tenant "Other" has no channel`},
		{"roles: [viewer]", "role: viewer", `:8: unknown field "role"`},
	} {
		_, err := slackapp.Load(fstest.MapFS{"slack.yaml": {Data: []byte(strings.Replace(slackapi.Settings, c.from, c.to, 1))}})
		if err == nil || !strings.Contains(err.Error(), "slack.yaml"+c.want) {
			t.Errorf("%s: got %v, want %s", c.to, err, c.want)
		}
	}
	if _, err := slackapp.ParseCredentials(`{"bot_token":"xoxb-1","signing_secret":" "}`); err == nil || strings.Contains(err.Error(), "xoxb") {
		t.Errorf("a blank signing secret gave %v", err)
	}
}
