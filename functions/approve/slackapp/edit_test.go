package slackapp_test

import (
	"strings"
	"testing"

	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
)

// amountBlock is the box of a refund's first argument.
const amountBlock = "argument-0"

// preview types an amount, and requires the form to come back holding a fragment.
func (w *workspace) preview(amount, fragment string) slackapi.Message {
	w.t.Helper()
	return w.Slack.Update(w.post(signed(w.form().Submit("U0ONE", map[string]string{amountBlock: amount})), 200, fragment))
}

func TestF6Edit(t *testing.T) {
	t.Parallel()
	w := waiting(t)
	w.click(w.card(), "U0ONE", "edit")
	w.preview("4", "4.00 GBP")
	for typed, mistake := range map[string]string{
		"4,000": "ambiguous", "40.0001": "only 2 decimals", "€40": "does not stand for GBP", "0": "amount_minor", "": "in digits", "240": "changes nothing",
	} {
		w.post(signed(w.form().Submit("U0ONE", map[string]string{amountBlock: typed})), 200, mistake)
	}
	if text := w.preview("40.00", "update").Text(); !strings.Contains(text, "before: 240.00 GBP") || !strings.Contains(text, "after: 40.00 GBP") {
		t.Errorf("the preview is %s", text)
	}
	w.WantWaiting(w.Settle(w.id))

	w.post(signed(w.form().Submit("U0VIEWER", nil)), 200, "needs the role")
	w.post(signed(w.form().Submit("U0ONE", nil)), 200, "")
	if effects := w.Settle(w.id).Effects; len(effects) != 1 || w.Bank.Refunds()[0].Amount != 4000 {
		t.Fatalf("the effects are %+v", effects)
	}
	w.wantClosed("Edited by", "amount_minor = 4000")
}

func TestAnEditInYen(t *testing.T) {
	t.Parallel()
	w := deploy(t, rig.Config{}).ask(Use("refund_payment", `{"payment_id":"pi_teapot","amount_minor":3000,"currency":"jpy","reason":"chipped"}`))
	w.click(w.card(), "U0ONE", "edit")
	w.post(signed(w.form().Submit("U0ONE", map[string]string{amountBlock: "40.00"})), 200, "JPY has no decimals")
	w.post(signed(w.preview("¥500", "500 JPY").Submit("U0ONE", nil)), 200, "")
	if again := w.WantWaiting(w.Settle(w.id)); testkit.Decode[map[string]any](t, again.Arguments)["amount_minor"] != 500.0 {
		t.Errorf("the edit became %s", again.Arguments)
	}
}
