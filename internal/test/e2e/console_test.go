//go:build e2e

package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/base/loopback"
	"interlock/internal/cli/console"
	"interlock/internal/cli/figure"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/client"
)

// office is a rig, with its console open in a browser.
type office struct {
	browser
	rig *shoprig.Rig
	url string
}

func openOffice(t *testing.T) office { return openOfficeWith(t, rig.Config{}) }

func openOfficeWith(t *testing.T, cfg rig.Config) office {
	t.Parallel()
	r := shoprig.New(t, cfg)
	server, err := loopback.ServePrivately(console.New(console.Config{
		API: client.Client{URL: serve(t, r.API), Actor: demo.Staff()}, People: []actor.Actor{demo.Staff(), rig.Approver(2)},
		Tools: r.Approve.Tools, Name: "scripted model, sandboxed Stripe", Now: r.Clock.Now,
	}))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return office{startBrowser(t), r, server.URL() + "/"}
}

func (o office) ask(input string, replies ...Response) run.View {
	request := rig.Request(rand.Text())
	request.Input = input
	o.rig.Model.Play(replies...)
	return o.rig.Run(request)
}

func TestTheConsoleFollowsARunThroughItsApproval(t *testing.T) {
	o := openOffice(t)
	for hour := range 16 {
		script := [][]Response{{}, {Call(Use("list_payments", "{}"))}, {Call(Use("list_payments", "{}")), Call(rig.Refund("pi_mug", 1+hour))}}[hour%3]
		if hour%8 == 5 {
			script = []Response{Fail(http.StatusForbidden, "AccessDeniedException")}
		}
		o.ask("Hello", script...)
		o.rig.Clock.Skip(80 * time.Minute)
	}
	waiting := o.ask("My chair arrived with a broken leg. Please refund it.", Call(Text("I will look up your payments."), Use("list_payments", "{}")),
		Call(rig.Refund("pi_chair", 24000)), Say("I have refunded £240.00 for the chair."))

	o.open(o.url + "run?id=" + waiting.ID)
	o.want("waiting", "Live", "I will look up your payments.", `"amount_minor": 24000`, "escalate")
	inbox := o.browser
	var closeInbox context.CancelFunc
	inbox.tab, closeInbox = chromedp.NewContext(o.tab)
	inbox.open(o.url + "approvals")
	inbox.want("refund_payment", "240.00")
	inbox.shoot("approvals")
	o.rig.WantRefunds(4, 4)
	inbox.load(http.StatusOK, chromedp.SendKeys(chromedp.CSS("[name=reason]"), "Seen the photo.\r"), click("[value=approve]"))
	inbox.want("The decision is approve by approver-1", waiting.WaitingFor[0].ID)
	closeInbox()
	done := o.rig.Settle(waiting.ID)
	o.rig.WantRefunds(5, 5)

	testkit.Eventually(t, "the timeline showed the end by itself", func() bool { return strings.Contains(o.text(), "final_answer") })
	o.want("Seen the photo.", "re_sandbox_5", "I have refunded", figure.Dollars(done.Usage.CostMicroUSD), fmt.Sprint(done.Usage.Total()))
	o.shoot("run")
	o.follow("a[href^=prompt]")
	o.want("broken leg", "refund_payment")
	o.shoot("prompt")

	o.follow("a.brand")
	o.want("17 tasks ended", "Success 88%", "Human intervention 6%")
	if o.count("figure rect") != 4*17 {
		t.Errorf("the charts have %d bars", o.count("figure rect"))
	}
	o.shoot("overview")
	o.follow("nav a[href=runs]")
	o.shoot("runs")
	o.load(http.StatusOK, chromedp.SetValue(chromedp.CSS("[name=reason]"), "failed"), click("form button"))
	o.want("model_access_denied")
	if o.count("tbody tr") != 2 {
		t.Errorf("the failed runs are: %s", o.text())
	}
}

func TestTheConsoleSettlesAnUncertainEffect(t *testing.T) {
	o := openOffice(t)
	o.rig.Stripe.Inject(sandbox.StoredError)
	view := o.ask("Refund my mug", Call(rig.Refund("pi_mug", 100)))
	o.open(o.url + "effects")
	o.want("refund_payment", "UNCERTAIN", "pi_mug")
	o.shoot("effects")
	o.follow("[value=did_not_happen]")
	o.rig.Settle(view.ID)
	testkit.Eventually(t, "the receipt showed the end by itself", func() bool { return strings.Contains(o.text(), "It is settled") })
	o.follow(".links a")
	o.want("Every effect is settled")
}

func TestInTheConsoleTextStaysTextAndNoOtherSiteCanPost(t *testing.T) {
	o := openOffice(t)
	const markup = `</textarea></pre>"><img class=planted src=x onerror=alert(1)><script class=planted>alert(1)</script>`
	arguments := fmt.Sprintf(`{"payment_id":"pi_chair","amount_minor":24000,"currency":"gbp","reason":%q}`, markup+"\u202e")
	waiting := o.ask(markup, Call(Text(markup), Use("search_articles", fmt.Sprintf(`{"query":%q}`, markup))), Call(Use("refund_payment", arguments)))
	approval := o.rig.WantWaiting(waiting)
	for page, status := range map[string]int64{
		"run?still&id=" + waiting.ID: http.StatusOK, "prompt?seq=3&run=" + waiting.ID: http.StatusOK, "approvals": http.StatusOK,
		"edit?id=" + approval.ID: http.StatusOK, "receipt?id=" + approval.ID: http.StatusOK,
		"runs?status=" + url.QueryEscape(markup): http.StatusBadRequest,
	} {
		o.load(status, chromedp.Navigate(o.url+page))
		o.want("</textarea></pre>")
		if o.count(".planted") > 0 || strings.Contains(o.text(), "\u202e") {
			t.Errorf("%s took text for more", page)
		}
	}

	// The other site is given the secret path and the digest, which it could not really know.
	other := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<html><form method=post action="%sapprovals"><input name=id value=%s><input name=digest value=%s><button name=decision value=approve>Win</button></form>`,
			o.url, approval.ID, approval.Digest)
	}))
	for _, site := range []string{other, strings.Replace(other, "127.0.0.1", "localhost", 1)} {
		o.open(site)
		o.load(http.StatusForbidden, click("button"))
	}
	if len(o.rig.Pending()) != 1 {
		t.Error("another site decided")
	}
}
