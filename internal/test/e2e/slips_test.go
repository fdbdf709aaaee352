//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"interlock/functions/tool-refund/sandbox"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func (o office) wantPending(n int) {
	o.Helper()
	if pending := o.rig.Pending(); len(pending) != n {
		o.Fatalf("%d approvals are pending, want %d", len(pending), n)
	}
}

func TestInTheConsoleADoubleClickDecidesOneCase(t *testing.T) {
	o := openOffice(t)
	o.ask("Refund £60 of the chair", Call(rig.Refund("pi_chair", 6000)))
	o.ask("Refund £70 of the chair", Call(rig.Refund("pi_chair", 7000)))
	first := o.rig.Pending()[0]
	o.open(o.url + "approvals")
	o.shoot("inbox")
	o.load(http.StatusOK, chromedp.SendKeys(chromedp.CSS("[name=reason]"), "Enter decides nothing\r"), chromedp.Reload())
	o.wantPending(2)

	o.clickTwice(http.StatusOK, "[value=approve]")
	o.want("Receipt", first.ID, "The decision is approve")
	if o.count("button") > 0 {
		t.Error("the receipt has a button")
	}
	o.rig.Settle(first.RunID)
	o.rig.WantRefunds(1, 1)
	o.wantPending(1)
	testkit.Eventually(t, "the receipt showed the end by itself", func() bool { return strings.Contains(o.text(), "final_answer") })
	o.shoot("receipt")
}

func TestInTheConsoleADoubleClickSettlesOneEffect(t *testing.T) {
	o := openOffice(t)
	for _, payment := range []string{"pi_mug", "pi_kettle"} {
		o.rig.Stripe.Inject(sandbox.StoredError)
		o.ask("Refund it", Call(rig.Refund(payment, 100)))
	}
	o.open(o.url + "effects")
	o.clickTwice(http.StatusOK, "[value=happened]")
	o.want("approver-1 said that it happened")
	if o.count("button") > 0 {
		t.Error("the receipt has a button")
	}
	o.wantPending(1)
}

func TestInTheConsoleAnEditIsInOrdinaryUnitsAndIsPreviewed(t *testing.T) {
	o := openOffice(t)
	const reason = "\nTwo lines,\r\nand \u202e one that the page spells out"
	waiting := o.ask("Refund the chair", Call(Use("refund_payment",
		fmt.Sprintf(`{"payment_id":"pi_chair","amount_minor":24000,"currency":"gbp","reason":%q}`, reason))))
	o.open(o.url + "approvals")
	if o.count("textarea, [name=typed]") > 0 {
		t.Error("an edit can be typed beside Approve")
	}
	o.follow("a[href^=edit]")
	if o.count("[value=approve]") > 0 {
		t.Error("Approve is offered beside an edit")
	}

	o.load(http.StatusUnprocessableEntity, fill("Amount", "1,000"), click("[name=preview]"))
	o.want("1,000 is ambiguous")
	if o.count(`[value="1,000"]`) != 1 {
		t.Error("the form was not kept")
	}
	o.shoot("edit")
	o.load(http.StatusOK, fill("Amount", "40.00"), chromedp.SendKeys(chromedp.CSS("[name=typed]"), "\r"))
	o.want("Amount 240.00 GBP 40.00 GBP")
	if o.count("td") != 3 {
		t.Errorf("more than the amount has changed: %s", o.text())
	}
	o.shoot("preview")
	o.wantPending(1)

	for _, width := range []int64{360, 1180} {
		testkit.Must(t, chromedp.Do(o.tab, chromedp.EmulateViewport(width, 760)))
		o.follow("[name=back]")
		preview := o.box("[name=preview]")
		o.follow("[name=preview]")
		if send := o.box("[name=previewed]"); send.Left < preview.Right {
			t.Errorf("at a width of %d, a double click on %+v could reach %+v", width, preview, send)
		}
	}
	o.clickTwice(http.StatusOK, "[name=previewed]")
	o.want("The decision is edit")
	o.rig.Settle(waiting.ID)
	o.rig.WantRefunds(1, 1)
	if o.rig.Stripe.Refunds()[0].Amount != 4000 {
		t.Errorf("the sandbox has %+v", o.rig.Stripe.Refunds())
	}
}
