package slackapp_test

import (
	"strings"
	"testing"
	"time"

	"interlock/functions/approve/notifier"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
)

// FuzzSlackForm signs each body, so that it reaches the parser. A decision would close the approval to
// later inputs, so the member's clicks go as far as the last check and fail it, having another digest.
func FuzzSlackForm(f *testing.F) {
	r := rig.New(f, rig.Config{Open: rig.InMemory, Files: map[string]string{"slack.yaml": slackapi.Settings}})
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	approval := r.WantWaiting(r.Run(rig.Request("a")))
	post := func(t testing.TB, body string) {
		response, err := r.Approve.Handle(t.Context(), notifier.Event{APIGatewayV2HTTPRequest: slackapi.Event(body, slackapi.SigningSecret, time.Now())})
		testkit.Must(t, err)
		if response.StatusCode >= 500 {
			t.Fatalf("got %d %s", response.StatusCode, response.Body)
		}
	}
	card := r.Slack.Messages()[0]
	post(f, slackapi.Form(card.Click("U0ONE", "edit")))
	for _, payload := range []string{card.Click("U0ONE", "approve"), r.Slack.Views()[0].Submit("U0ONE", map[string]string{"Amount": "40"})} {
		payload = strings.ReplaceAll(payload, approval.Digest, "0")
		f.Add(payload, true)
		f.Add(slackapi.Form(payload), false)
	}
	f.Fuzz(func(t *testing.T, text string, isPayload bool) {
		if isPayload {
			text = slackapi.Form(text)
		}
		post(t, text)
		if c, err := r.Approve.Case(t.Context(), approval.Requester.Tenant, approval.ID); err != nil || c.Decision != nil {
			t.Fatalf("the approval is %s: %v", c.Status, err)
		}
	})
}
