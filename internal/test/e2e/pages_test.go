//go:build e2e

package e2e

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func evaluate[T any](o office, script string) T {
	o.Helper()
	value, err := chromedp.Run(o.tab, chromedp.Evaluate[T](script))
	testkit.Must(o, err)
	return value
}

// everyPage gives an office something to show on each, and returns their addresses by name.
func (o office) everyPage(deployed map[string]string) map[string]string {
	r := o.rig
	ticketed := o.askAs("customer-1", "My chair collapsed.", Call(Use("create_ticket", openTicket)), Say("I have opened a ticket."))
	edited := o.askAs("customer-1", "Please refund it.", Call(rig.Refund("pi_chair", 24000)), Say("I have refunded £40.00."))
	ballot := views.Ballot{Choice: run.Edit, Reason: "Only the leg is broken.", Arguments: rig.Refund("pi_chair", 4000).ToolUse.Input}
	r.Cast(rig.Approver(2), edited.WaitingFor[0], ballot, http.StatusOK, "")
	r.Settle(edited.ID)
	r.Stripe.Inject(sandbox.DropResponse, sandbox.StoredError)
	lost := o.askAs("customer-2", "Refund the kettle", Call(rig.Refund("pi_kettle", 4500)))
	settled := o.askAs("customer-3", "Refund the mug", Call(rig.Refund("pi_mug", 100)))
	r.Want(rig.Operator(), "POST /v1/effects/"+settled.Effects[0].ID+"/resolve", "", `{"decision":"did_not_happen","reason":"Stripe has none."}`, http.StatusAccepted, "")
	r.Drain()
	r.Stripe.Inject(sandbox.StoredError)
	o.askAs("customer-3", "Refund the mug again", Call(rig.Refund("pi_mug", 200)))
	waiting := o.askAs("customer-4", "Refund the rest of the chair", Call(rig.Refund("pi_chair", 20000)))
	handedOff := o.askAs("customer-5", "I want a person", Call(Use("hand_off_conversation", `{"summary":"They want to talk about a late parcel."}`)))
	r.Stripe.Tamper(func(refunds []sandbox.Refund) []sandbox.Refund {
		refunds[0].Amount++
		return append(refunds, sandbox.Refund{ID: "re_other", Amount: 999, Currency: "gbp", Metadata: map[string]string{"interlock_effect": "0123456789abcdef0123456789abcdef-0"}})
	})
	verification := testkit.Decode[struct{ ID string }](o, r.Want(rig.Operator(), "POST /v1/verifications", "", `{"since":"2020-01-01T00:00:00Z"}`, http.StatusAccepted, ""))
	r.Drain()
	r.Want(rig.Operator(), "POST /v1/pauses", "", `{"scope":"tool","name":"search_articles","reason":"The base is being rebuilt."}`, http.StatusOK, "")
	files := maps.Clone(deployed)
	files["support/agent.yaml"] += "mode: shadow"
	r.Deploy(files)
	shadow := o.askAs("customer-6", "Refund the chair", Call(rig.Refund("pi_chair", 9000)), Say("I have asked for that refund."))
	return map[string]string{
		"run-shadow": "run?id=" + shadow.ID, "runs-slip": "runs?id=run_1", "error": "run?id=run_1",
		"overview": "", "runs": "runs", "run-edited": "run?id=" + edited.ID, "run-lost": "run?id=" + lost.ID, "run-settled": "run?id=" + settled.ID,
		"prompt": "prompt?seq=3&run=" + edited.ID, "conversation": "conversation?run=" + edited.ID, "cancel": "cancel?id=" + waiting.ID,
		"approvals": "approvals", "edit": "edit?id=" + waiting.WaitingFor[0].ID, "receipt": "receipt?id=" + edited.WaitingFor[0].ID, "handoff": "handoff?id=" + handedOff.ID,
		"effects": "effects", "effect": "effect?id=" + ticketed.Effects[0].ID, "undo": "undo?id=" + ticketed.Effects[0].ID,
		"books": "books", "verification": "verification?id=" + verification.ID, "pauses": "pauses", "paused": "paused?scope=tool&name=search_articles", "people": "people",
	}
}

func TestEveryPageFitsAPhoneAndCanBeWorkedByKeyboard(t *testing.T) {
	cfg, _ := withTickets(t)
	o := openOfficeWith(t, cfg)
	pages := o.everyPage(cfg.Files)
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		o.load(cmp.Or(map[string]int64{"runs-slip": http.StatusBadRequest, "error": http.StatusNotFound}[name], http.StatusOK), chromedp.Navigate(o.url+pages[name]))
		o.wantUsable(name)
	}

	// Only a form leads to the rest.
	o.open(o.url + pages["edit"])
	o.load(http.StatusOK, set("[aria-label=Amount]", "150"), click("[name=preview]"))
	o.wantUsable("preview")
	o.open(o.url + pages["effects"])
	o.load(http.StatusRequestEntityTooLarge, set("[name=reason]", strings.Repeat("long ", 300)), click("[value=happened]"))
	o.wantUsable("error-with-form")
	o.open(o.url + pages["handoff"])
	o.follow("form button")
	o.wantUsable("handed-back")
}

// wantUsable checks the page that is open, on each device.
func (o office) wantUsable(page string) {
	o.want("Paused: the tool search_articles")
	for _, device := range []struct {
		name  string
		width int64
	}{{"phone", 360}, {"desk", 1180}} {
		testkit.Must(o, chromedp.Do(o.tab, chromedp.EmulateViewport(device.width, 740)))
		o.shoot(device.name + "-" + page)
		if wide := evaluate[[]string](o, `[document.documentElement, ...document.querySelectorAll(".card")].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.nodeName + "." + e.className)`); len(wide) > 0 {
			o.Errorf("on a %s, %s scrolls sideways in %q", device.name, page, wide)
		}
	}
	o.wantAllReachedByTab(page)
}

// wantAllReachedByTab requires that Tab reaches every link and control, that each has a name, and that the focus can be seen.
func (o office) wantAllReachedByTab(page string) {
	n := evaluate[int](o, `window.left = new Set(document.querySelectorAll("a[href], button:not([hidden]), input:not([type=hidden]), select, textarea"));
		addEventListener("focusin", ({target}) => {
			const named = target.innerText?.trim() || target.labels?.length || target.ariaLabel;
			if (named && getComputedStyle(target).outlineStyle !== "none") left.delete(target);
		});
		left.size`)
	for i := 0; i < 2*n+10 && evaluate[int](o, "left.size") > 0; i++ {
		testkit.Must(o, chromedp.Do(o.tab, chromedp.KeyEvent("\t")))
	}
	if missed := evaluate[[]string](o, "[...left].map(e => e.outerHTML)"); len(missed) > 0 {
		o.Errorf("on %s, the keyboard misses %q", page, missed)
	}
}

func TestALivePageKeepsFocusAndScroll(t *testing.T) {
	o := openOffice(t)
	list := Call(Use("list_payments", "{}"))
	waiting := o.ask("Refund the chair", list, Call(Use("search_articles", `{"query":"returns"}`)), list, Call(rig.Refund("pi_chair", 24000)), Say("It is refunded."))
	o.open(o.url + "run?id=" + waiting.ID)
	const place = `[document.activeElement === kept, Math.round(kept.getBoundingClientRect().top), inner.isConnected && inner.scrollTop].join()`
	before := evaluate[string](o, `window.kept = [...document.querySelectorAll("a[href^=prompt]")][2]; kept.focus(); scrollTo(0, 400);
		window.inner = document.querySelector("pre.result"); inner.scrollTop = 15; `+place)

	o.rig.Want(rig.Operator(), "POST /v1/pauses", "", `{"scope":"tool","name":"refund_payment"}`, http.StatusOK, "")
	o.rig.Decide(waiting.WaitingFor[0], run.Approve)
	o.wantSoon("Held (paused)")
	during := evaluate[string](o, place)
	o.rig.Want(rig.Operator(), "POST /v1/pauses/resume", "", `{"scope":"tool","name":"refund_payment"}`, http.StatusOK, "")
	o.wantSoon("final_answer")
	if after := evaluate[string](o, place); after != before || during != before || evaluate[float64](o, "scrollY") == 0 {
		t.Errorf("the focus, its place and an inner scroll were %s, then %s, and are %s", before, during, after)
	}
	patched := o.text()
	o.open(o.url + "run?id=" + waiting.ID)
	if o.text() != patched {
		t.Errorf("the page became %s\nand a reload gives %s", patched, o.text())
	}
}
