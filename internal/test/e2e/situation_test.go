//go:build e2e

package e2e

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func (o office) say(text string, replies ...Response) run.View {
	request := rig.Request(rand.Text())
	request.Input, request.ConversationID = text, "c"
	o.rig.Model.Play(replies...)
	return o.rig.Run(request)
}

func TestTheConsoleShowsAnApprovalsWholeSituation(t *testing.T) {
	o := openOffice(t)
	large := o.rig.WantWaiting(o.say("Refund £100 of the chair."+strings.Repeat("\nIt wobbles.", 12), Call(rig.Refund("pi_chair", 10000))))
	o.open(o.url + "approvals")
	effect := o.say("And £10 of it now, <img class=planted src=x>", Call(rig.Refund("pi_chair", 1000))).Effects[0].ID
	o.clickTwice(http.StatusConflict, "[value=approve]")
	o.want("Nothing was decided", "later message", "And £10 of it now, <img")
	o.shoot("outdated")
	o.wantPending(1)

	o.say("And £10 more", Call(Use("repeat_action", `{"effect_id":"`+effect+`","why":"A second <b class=planted>leg</b> broke."}`)))
	o.follow("a[href^='approvals?id']")
	o.follow("[value=approve]")
	o.rig.WantWaiting(o.rig.Settle(large.RunID))
	testkit.Eventually(t, "the receipt told of the new question", func() bool { return strings.Contains(o.text(), "Something has changed") })
	o.shoot("asked-again")

	o.open(o.url + "approvals")
	o.want("This is a repeat", effect, "model's reason", "A second <b", "has changed since", "facts.refunded_minor 0 1000", "It wobbles.", "And £10 more", "Also waiting")
	hidden, err := chromedp.Run(o.tab, chromedp.Evaluate[int](
		`[...document.querySelectorAll(".case *")].filter(e => getComputedStyle(e).overflow != "visible" && e.scrollHeight > e.clientHeight + 1).length`))
	testkit.Must(t, err)
	if hidden > 0 || o.count(".planted, details") > 0 {
		t.Errorf("%d parts must be scrolled, or text was taken for more", hidden)
	}
	o.shoot("situation")
	o.rig.WantRefunds(1, 1)
}
