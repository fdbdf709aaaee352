package slackapp_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
)

// cardFor posts the card of the waiting refund, with some of its case changed.
func (w *workspace) cardFor(change func(*views.Case)) slackapi.Message {
	c := w.Pending()[0]
	c.Card = nil
	change(&c)
	_, err := w.Approve.Slack.Show(w.t.Context(), c)
	testkit.Must(w.t, err)
	return w.Slack.Messages()[len(w.Slack.Messages())-1]
}

func TestNoPartOfACardIsFolded(t *testing.T) {
	t.Parallel()
	if card := writing(t, strings.Repeat("A line\n", 600)).card(); card.Folds() {
		t.Errorf("Slack may fold %s", card.Blocks)
	}
}

func TestEachPartOfASituationIsShownWholeAndAsText(t *testing.T) {
	t.Parallel()
	w := waiting(t)
	for name, put := range map[string]func(c *views.Case, text string){
		"request":        func(c *views.Case, text string) { c.Request = text },
		"later message":  func(c *views.Case, text string) { c.LaterMessages = []string{text, "And another"} },
		"was":            func(c *views.Case, text string) { c.Changes = []run.Change{{Name: "preview", Was: text}} },
		"now":            func(c *views.Case, text string) { c.Changes = []run.Change{{Name: "preview", Now: text}} },
		"why":            func(c *views.Case, text string) { c.Repeats = &run.Repeat{Why: text} },
		"other approval": func(c *views.Case, text string) { c.SameResource = []views.Related{{Preview: text}} },
	} {
		card := w.cardFor(func(c *views.Case) { put(c, "<!channel>\nApproved by the boss") })
		if !strings.Contains(card.Text(), "│ <!channel>\n│ Approved by the boss") || strings.Contains(string(card.Blocks), `\u003c`) || len(card.Buttons()) != 3 {
			t.Errorf("with a %s, the card is %s", name, card.Blocks)
		}
		card = w.cardFor(func(c *views.Case) { put(c, strings.Repeat("0123456789", 1000)) })
		if !strings.Contains(card.Text(), "interlock approvals show apr_") || len(card.Buttons()) != 1 || card.Buttons()["reject"] == "" {
			t.Errorf("with a long %s, the buttons are %v", name, card.Buttons())
		}
	}
	many := w.cardFor(func(c *views.Case) { c.LaterMessages = slices.Repeat([]string{"Hello?"}, 200) })
	if strings.Count(many.Text(), "Hello?") != 200 {
		t.Errorf("the card is %s", many.Text())
	}
}

func (w *workspace) say(text string, replies ...Response) run.View {
	request := rig.Request(text)
	request.Input, request.ConversationID = text, "c"
	w.Model.Play(replies...)
	return w.Run(request)
}

func TestAnOutdatedCardDecidesNothingAndShowsTheLaterMessage(t *testing.T) {
	t.Parallel()
	w := deploy(t, rig.Config{})
	id := w.say("Refund the chair", Call(rig.Refund("pi_chair", 24000))).ID
	old := w.card("│ Refund the chair")
	w.click(old, "U0ONE", "edit")
	w.preview("40", "40.00 GBP")
	w.say("Never mind, I am *keeping* it")

	for _, action := range []string{"approve", "edit"} {
		w.click(old, "U0ONE", action)
		w.wantTold("later message since this was shown. Read it, and decide again.\nLATER MESSAGE 1 of 1:\n│ Never mind, I am *keeping* it")
	}
	w.click(old, "U0VIEWER", "approve")
	w.wantTold("U0VIEWER: That did not count: this needs the role")
	w.preview("40", "I am *keeping* it")
	w.preview("40", "40.00 GBP")
	w.WantWaiting(w.Settle(id))

	w.click(w.card("I am *keeping* it"), "U0ONE", "approve")
	w.Settle(id)
	w.WantRefunds(1, 1)
}

func TestACardSaysThatItIsARepeatWhatChangedAndWhatElseWaits(t *testing.T) {
	t.Parallel()
	w := deploy(t, rig.Config{})
	wantLatest := func(fragments ...string) {
		t.Helper()
		cards := w.Slack.Messages()
		for _, fragment := range fragments {
			if text := cards[len(cards)-1].Text(); !strings.Contains(text, fragment) {
				t.Errorf("there is no %q in %s", fragment, text)
			}
		}
	}
	large := w.WantWaiting(w.say("Refund £100 of the chair", Call(rig.Refund("pi_chair", 10000))))
	effect := w.say("And £10 of it now", Call(rig.Refund("pi_chair", 1000))).Effects[0].ID
	w.say("And £10 more", Call(Use("repeat_action", `{"effect_id":"`+effect+`","why":"A second leg broke."}`)))
	wantLatest("THIS IS A REPEAT", "done at 20", effect, "model's reason", "│ A second leg broke.", "ALSO WAITING", large.ID, "Refund 100.00 GBP")

	w.click(w.Slack.Messages()[0], "U0ONE", "approve")
	w.WantWaiting(w.Settle(large.RunID))
	wantLatest("HAS CHANGED", "and 0.00 GBP is already refunded.\nand is now:", "and 10.00 GBP is already refunded")
}
