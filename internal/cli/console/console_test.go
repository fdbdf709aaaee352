package console_test

import (
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"interlock/internal/cli/console"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/client"
)

// office is a rig and its console, which is sent forms with no browser to help.
type office struct {
	*rig.Rig
	t   *testing.T
	url string
}

func open(t *testing.T) office {
	return openAs(t, actor.Actor{ID: "approver-1", Tenant: "shop", Roles: []string{"approver", actor.OperatorRole}}, rig.Config{})
}

func openAs(t *testing.T, caller actor.Actor, cfg rig.Config) office {
	r := rig.New(t, cfg)
	api := httptest.NewServer(r.API)
	t.Cleanup(api.Close)
	pages := httptest.NewServer(console.New(console.Config{API: client.Client{URL: api.URL, Actor: caller}, Tools: r.Approve.Tools, Now: r.Clock.Now}))
	t.Cleanup(pages.Close)
	return office{r, t, pages.URL + "/"}
}

func (o office) say(text string, replies ...Response) run.View {
	request := rig.Request(text)
	request.Input, request.ConversationID = text, "c"
	o.Model.Play(replies...)
	return o.Run(request)
}

// want gets a page, or posts a form to it, and requires a status and fragments.
func (o office) want(path string, form url.Values, status int, fragments ...string) string {
	o.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(o.t.Context(), method, o.url+path, strings.NewReader(form.Encode()))
	testkit.Must(o.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	testkit.Must(o.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testkit.Must(o.t, err)
	page := html.UnescapeString(string(body))
	for _, fragment := range append(fragments, "") {
		if response.StatusCode != status || !strings.Contains(page, fragment) {
			o.t.Fatalf("%s: got %d, want %d and %q in %s", path, response.StatusCode, status, fragment, page)
		}
	}
	return page
}

func ballot(a run.Approval, choice run.Choice) url.Values {
	return url.Values{"id": {a.ID}, "digest": {a.Digest}, "decision": {string(choice)}}
}

func edited(a run.Approval, amount, previewed string) url.Values {
	return url.Values{"id": {a.ID}, "digest": {a.Digest}, "typed": {amount, "gbp", "pi_chair", "damaged"}, "previewed": {previewed}}
}

func (o office) preview(a run.Approval, amount string) (previewed string) {
	o.t.Helper()
	page := o.want("edit", edited(a, amount, ""), http.StatusOK, "Nothing has been sent")
	return regexp.MustCompile(`name="previewed" value="(\w+)"`).FindStringSubmatch(page)[1]
}

func TestOnlyWhatWasPreviewedIsSent(t *testing.T) {
	t.Parallel()
	o := open(t)
	asked := o.WantWaiting(o.say("Refund the chair", Call(rig.Refund("pi_chair", 24000))))
	for _, choice := range []run.Choice{run.Approve, run.Edit} {
		form := ballot(asked, choice)
		form.Set("arguments", string(rig.Refund("pi_chair", 40).ToolUse.Input))
		o.want("approvals", form, http.StatusBadRequest, "must be previewed")
	}
	previewed := o.preview(asked, "£40")
	o.want("edit", edited(asked, "4", previewed), http.StatusOK, "Nothing has been sent", "4.00 GBP")
	o.want("edit", edited(asked, "40.0001", previewed), http.StatusUnprocessableEntity, "only 2 decimals", `value="40.0001"`)
	o.WantWaiting(o.Settle(asked.RunID))

	for range 2 {
		o.want("edit", edited(asked, "40,00", previewed), http.StatusOK, "Receipt")
	}
	o.Settle(asked.RunID)
	o.WantRefunds(1, 1)
	if o.Bank.Refunds()[0].Amount != 4000 {
		t.Errorf("the sandbox has %+v", o.Bank.Refunds())
	}
	o.want("approvals", ballot(asked, run.Approve), http.StatusConflict, "did not count", "already decided", asked.ID)
}

func TestAnOutdatedPageDecidesNothingAndShowsTheLaterMessage(t *testing.T) {
	t.Parallel()
	o := open(t)
	asked := o.WantWaiting(o.say("Refund the chair", Call(rig.Refund("pi_chair", 24000))))
	previewed := o.preview(asked, "40")
	o.say("Never mind, I am keeping it")
	if page := o.want("approvals", ballot(asked, run.Approve), http.StatusConflict, "later message", "I am keeping it"); strings.Contains(page, "<button") {
		t.Error("a second click could approve it")
	}
	if page := o.want("edit", edited(asked, "40", previewed), http.StatusConflict, "later message", "I am keeping it", `value="40"`); strings.Contains(page, previewed) {
		t.Error("a second click could send the edit")
	}
	again := o.WantWaiting(o.Settle(asked.RunID))
	o.want("approvals", nil, http.StatusOK, "Refund the chair", "I am keeping it", again.Digest)
	o.want("approvals", ballot(again, run.Approve), http.StatusOK, "Receipt")
	o.Settle(asked.RunID)
	o.want("receipt?id="+asked.ID, nil, http.StatusOK, ">succeeded<")
}

func TestARunsPageHasItsActionsAndWhyItIsHeld(t *testing.T) {
	t.Parallel()
	o := open(t)
	denied := o.say("Refund the lamp", Call(rig.Refund("pi_lamp", 100)), Say("Your refund has been made."))
	o.want("run?id="+denied.ID, nil, http.StatusOK, "Your refund has been made.", ">denied<", denied.Actions[0].Summary)

	o.Model.Respond(func(Request) Response { return Fail(http.StatusServiceUnavailable, "ServiceUnavailableException") })
	o.want("run?id="+o.Send(rig.Request("a")), nil, http.StatusOK, "Held (model_unavailable)", "tries again")
}

func TestAnActionThatRestsOnAnotherRunsFollowsIt(t *testing.T) {
	t.Parallel()
	o := open(t)
	first := o.say("Refund the chair", Call(rig.Refund("pi_chair", 24000)))
	second := o.say("Refund it, I said", Call(rig.Refund("pi_chair", 24000)))
	o.Decide(o.Pending()[0].Approval, run.Reject)
	o.Settle(first.ID)
	o.want("run?id="+second.ID, nil, http.StatusOK, ">rejected<")
}

func TestAnEditIsShownAsBeforeAndAfter(t *testing.T) {
	t.Parallel()
	o := open(t)
	asked := o.WantWaiting(o.say("Refund the chair", Call(rig.Refund("pi_chair", 24000))))
	o.Cast(rig.Approver(2), asked, views.Ballot{Choice: run.Edit, Reason: "Only a leg.", Arguments: rig.Refund("pi_chair", 4000).ToolUse.Input}, http.StatusOK, "")
	o.Settle(asked.RunID)
	o.want("run?id="+asked.RunID, nil, http.StatusOK, "<td>240.00 GBP</td><td><strong>40.00 GBP<", "approver-2 edited it", "Only a leg.")
	o.want("effects", nil, http.StatusOK, "40.00 GBP", "as edited by approver-2")
}

func TestEachSendIsDrawnOnce(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]bank.Fault{"none": bank.None, "a lost answer": bank.DropResponse, "a lost request": bank.DropRequest, "an error": bank.StoredError} {
		o := open(t)
		o.Bank.Inject(fault)
		page := o.want("run?id="+o.say("Refund the mug", Call(rig.Refund("pi_mug", 100))).ID, nil, http.StatusOK)
		if drawn := strings.Count(page, "<strong>sent"); drawn != o.Bank.Requests() {
			t.Errorf("after %s, %d sends are drawn as %d", name, o.Bank.Requests(), drawn)
		}
	}
}

func TestASettledEffectSaysWhoSettledItAndWhy(t *testing.T) {
	t.Parallel()
	o := open(t)
	o.Bank.Inject(bank.StoredError)
	view := o.say("Refund the mug", Call(rig.Refund("pi_mug", 100)))
	form := url.Values{"id": {view.Effects[0].ID}, "decision": {"did_not_happen"}, "reason": {strings.Repeat("long ", 300)}}
	o.want("effects", form, http.StatusRequestEntityTooLarge, "can be 1000 characters", `value="long long`, `name="decision" value="did_not_happen"`)
	form.Set("reason", "The bank has none.")
	o.want("effects", form, http.StatusOK)
	o.Drain()
	for _, path := range []string{"run?id=" + view.ID, "effect?id=" + view.Effects[0].ID} {
		page := o.want(path, nil, http.StatusOK, "approver-1 said that it did not happen", "The bank has none.", "settled")
		if strings.Contains(page, "may or may not have happened") || strings.Contains(page, "data-live") {
			t.Errorf("%s still shows it as uncertain", path)
		}
	}
}

func TestRunsAreFoundByAnyOfTheirNamesAndASlipKeepsTheForm(t *testing.T) {
	t.Parallel()
	o := open(t)
	first := o.say("Refund the mug", Call(rig.Refund("pi_mug", 100)))
	o.Clock.Skip(24 * time.Hour)
	other := rig.Request("other")
	other.Actor.ID = "customer-2"
	second, day := o.Run(other), first.CreatedAt.Format(time.DateOnly)
	for _, query := range []string{"caller=customer-1", "caller=customer-1&tenant=shop", "conversation=c", "from=" + day + "&to=" + day, "id=+" + first.ID, "id=" + first.Effects[0].ID} {
		if strings.Contains(o.want("runs?"+query, nil, http.StatusOK, first.ID), second.ID) {
			t.Errorf("%s finds another run too", query)
		}
	}
	o.want("conversation?run="+first.ID, nil, http.StatusOK, "Refund the mug", "customer-1")
	o.want("runs?caller=kept&from=2027-02-01&to=2027-01-01", nil, http.StatusBadRequest, "The last day is before the first.", `value="kept"`)
	o.want("runs?id=run_12", nil, http.StatusBadRequest, "not the whole ID", `value="run_12"`)
	o.want("runs?id=run_"+strings.Repeat("0", 32), nil, http.StatusNotFound, "There is no such run.", "<option >refund_payment<", `<option value="amount_too_large">`)
	o.want("pauses", url.Values{"scope": {"tool"}, "name": {"refund"}, "reason": {"kept"}}, http.StatusBadRequest, `There is no tool "refund"`, `value="kept"`)
	o.want("nowhere", nil, http.StatusNotFound, "There is no such page.")
}

func TestSomeoneWhoIsOnlyAnApproverCanUseTheInbox(t *testing.T) {
	t.Parallel()
	o := openAs(t, rig.Approver(1), rig.Config{Files: map[string]string{"support/policy.cedar": `@approvers("2") permit (principal, action, resource);`}})
	asked := o.WantWaiting(o.say("Refund the mug", Call(rig.Refund("pi_mug", 100))))
	for _, target := range []string{`"tool","name":"search_articles"`, `"tenant","name":"bank"`} {
		o.Want(rig.Operator(), "POST /v1/pauses", "", `{"scope":`+target+`}`, http.StatusOK, "")
	}
	pages := o.want("", nil, http.StatusOK, asked.Digest, "Paused:", "search_articles")
	pages += o.want("approvals", ballot(asked, run.Approve), http.StatusOK, "has 1 of the 2 approvals")
	if page := o.want("approvals", nil, http.StatusOK, "You cannot approve this: you have approved this", `value="reject"`); strings.Contains(page, `value="approve"`) {
		t.Error("they are offered a second yes")
	}
	o.Cast(rig.Approver(2), asked, views.Ballot{Choice: run.Approve}, http.StatusOK, "")
	o.Settle(asked.RunID)
	pages += o.want("receipt?id="+asked.ID, nil, http.StatusOK, ">succeeded<")
	if link := regexp.MustCompile(`href="(run|effect|books|pauses)|>bank<`).FindString(pages); link != "" {
		t.Errorf("their pages have %s", link)
	}
	o.want("runs", nil, http.StatusForbidden, "Only an operator")
}
