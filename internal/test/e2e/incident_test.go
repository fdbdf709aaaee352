//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	ticketsandbox "interlock/functions/tool-ticket/sandbox"
	"interlock/functions/tool-ticket/ticket"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/tool/standin"
)

const openTicket = `{"repository":"example/support","reference":"order-17","title":"Chair collapsed","body":"The customer wants a refund."}`

// withTickets is the shipped support agent, which can also open tickets and hand off.
func withTickets(t *testing.T) (rig.Config, *standin.Server) {
	gitHub, err := ticketsandbox.Open(t.TempDir())
	testkit.Must(t, err)
	files := shoprig.Shipped(t, "support")
	files["support/agent.yaml"] = strings.Replace(files["support/agent.yaml"], "tools:\n", "hand_off: true\ntools:\n  - create_ticket\n", 1)
	files["support/policy.cedar"] += `@id("tickets") permit (principal, action == Action::"create_ticket", resource);`
	tools := rig.Wire(t, ticket.Tools, gitHub, "GITHUB_API_BASE=$URL", "GITHUB_TOKEN=token", "TICKET_REPOSITORIES=shop=example/support")
	return rig.Config{Files: files, Tools: tools}, gitHub
}

func (o office) askAs(caller, input string, replies ...Response) run.View {
	request := rig.Request(fmt.Sprint(len(o.rig.Model.Requests())))
	request.Actor.ID, request.Input, request.ConversationID = caller, input, "chat-"+caller
	request.Actor.Roles = append(request.Actor.Roles, "caseworker")
	o.rig.Model.Play(replies...)
	return o.rig.Run(request)
}

func (o office) become(person string) {
	o.follow("a[href=people]")
	o.follow("[value=" + person + "]")
}

// wantSoon lets the workers run, and waits for a live page to say so by itself.
func (o office) wantSoon(fragment string) {
	o.Helper()
	o.rig.Drain()
	testkit.Eventually(o.T, "the page showed "+fragment, func() bool { return strings.Contains(o.text(), fragment) })
}

func set(selector, text string) chromedp.Action[chromedp.Void] {
	return chromedp.SetValue(chromedp.CSS(selector), text)
}

func TestAnIncidentIsHandledFromTheConsoleAlone(t *testing.T) {
	cfg, gitHub := withTickets(t)
	o := openOfficeWith(t, cfg)
	theirs := o.askAs("customer-8841", "My chair collapsed.", Call(Use("create_ticket", openTicket)), Call(rig.Refund("pi_chair", 24000)))
	for n := range 1999 {
		request := rig.Request(fmt.Sprint("other-", n))
		request.Actor.ID = fmt.Sprint("customer-", n)
		o.rig.Clock.Skip(20 * time.Second)
		o.rig.Run(request)
	}

	o.open(o.url)
	o.want("Approvals 1", "1999 tasks ended")
	o.follow("nav a[href=runs]")
	o.load(http.StatusOK, chromedp.SendKeys(chromedp.CSS("[name=caller]"), " customer-8841 \r"))
	if o.count("tbody tr") != 1 {
		t.Fatalf("the search found: %s", o.text())
	}
	o.follow("tbody a")
	o.want(theirs.ID, "For customer-8841 of shop", "My chair collapsed.")

	o.follow("nav a[href=pauses]")
	o.load(http.StatusOK, set("#tool select", "refund_payment"), set("#tool [name=reason]", "Odd refunds"), click("#tool button"))
	held := o.askAs("customer-7", "Refund my mug", Call(rig.Refund("pi_mug", 1200)))
	for _, link := range []string{"./", "approvals", "effects", "books", "pauses", "runs"} {
		o.follow(fmt.Sprintf("nav a[href=%q]", link))
		o.want("Paused: the tool refund_payment")
	}
	o.load(http.StatusOK, set("[name=status]", "held"), click("form button"))
	o.want(held.ID[:14], "paused")

	o.load(http.StatusOK, set("[name=id]", theirs.ID), click("form button"))
	o.follow("a[href^=cancel]")
	o.follow("form button")
	o.wantSoon("was withdrawn")
	o.want("The operator approver-1 cancelled this run")
	if view := o.rig.View(theirs.ID); view.Reason != run.Cancelled || len(o.rig.Pending()) > 0 {
		t.Fatalf("the run is %+v", view)
	}

	o.follow("a[href^='effect?']")
	o.follow("a[href^=undo]")
	o.load(http.StatusOK, set("[name=reason]", "Opened by mistake"), click("form button"))
	o.wantSoon("is waiting for a person's approval")
	o.follow("a[href^='approvals?']")
	o.want("You cannot approve this: nobody can decide their own request")
	if o.count("[value=approve]") > 0 {
		t.Error("the operator is offered their own request")
	}
	o.become("approver-2")
	o.want("Paused: the tool refund_payment", "undo_create_ticket", "Opened by mistake")
	o.follow("[value=approve]")
	o.wantSoon("undo_create_ticket on order-17 was done")
	o.become("approver-1")
	o.follow("nav a[href=effects]")
	o.want("undone", "approved by approver-2")

	o.rig.WantRefunds(0, 0)
	o.follow(".banner a")
	o.follow("form[action=resume] button")
	o.rig.Drain()
	o.follow("a.brand")
	o.want("Approvals 0", "Held runs 0", "12.00 GBP of 100.00 GBP")
	o.rig.WantRefunds(1, 1)
	if effects := gitHub.Effects(); o.count(".banner") > 0 || !slices.Equal(effects, []string{"opened an issue", "#6 is closed"}) {
		t.Errorf("GitHub's sandbox has %q, and the page is: %s", effects, o.text())
	}
}
