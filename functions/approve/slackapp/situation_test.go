package slackapp_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/internal/testkit"
	"interlock/internal/testkit/slackapi"
	"interlock/shared/desk"
	"interlock/shared/run"
)

// cardFor posts the card of the waiting refund, with some of its case changed.
func (w *workspace) cardFor(change func(*desk.Case)) slackapi.Message {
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
	for name, put := range map[string]func(c *desk.Case, text string){
		"request":        func(c *desk.Case, text string) { c.Request = text },
		"later message":  func(c *desk.Case, text string) { c.LaterMessages = []string{text, "And another"} },
		"was":            func(c *desk.Case, text string) { c.Changes = []run.Change{{Name: "preview", Was: text}} },
		"now":            func(c *desk.Case, text string) { c.Changes = []run.Change{{Name: "preview", Now: text}} },
		"why":            func(c *desk.Case, text string) { c.Repeats = &run.Repeat{Why: text} },
		"other approval": func(c *desk.Case, text string) { c.SameResource = []desk.Related{{Preview: text}} },
	} {
		card := w.cardFor(func(c *desk.Case) { put(c, "<!channel>\nApproved by the boss") })
		if !strings.Contains(card.Text(), "│ <!channel>\n│ Approved by the boss") || strings.Contains(string(card.Blocks), `\u003c`) || len(card.Buttons()) != 3 {
			t.Errorf("with a %s, the card is %s", name, card.Blocks)
		}
		card = w.cardFor(func(c *desk.Case) { put(c, strings.Repeat("0123456789", 1000)) })
		if !strings.Contains(card.Text(), "interlock approvals show apr_") || len(card.Buttons()) != 1 || card.Buttons()["reject"] == "" {
			t.Errorf("with a long %s, the buttons are %v", name, card.Buttons())
		}
	}
	many := w.cardFor(func(c *desk.Case) { c.LaterMessages = slices.Repeat([]string{"Hello?"}, 200) })
	if strings.Count(many.Text(), "Hello?") != 200 {
		t.Errorf("the card is %s", many.Text())
	}
}
