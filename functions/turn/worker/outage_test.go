package worker_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// maxTries is for ten minutes: a first burst, and then one try for each of the shortest waits.
const maxTries = 40

// wantWaitingOut requires that a run waits through a passing failure, has said so, and keeps no worker.
func (s scene) wantWaitingOut(id, code string) run.Hold {
	s.t.Helper()
	view := s.get(id)
	wantHeld(s.t, view, code)
	head, err := s.Journal.Head(s.t.Context(), id)
	testkit.Must(s.t, err)
	announced := slices.ContainsFunc(s.bus.Items(), func(item views.Announcement) bool {
		return item.RunID == id && item.Type == views.RunWaiting && item.Code == code
	})
	if !view.Held.Retrying || head.Lease != nil || !announced {
		s.t.Fatalf("the hold is %+v and the lease %+v, and the producer heard %q", view.Held, head.Lease, heard(s.bus))
	}
	return *view.Held
}

// wantRecovered requires an answer after one sweep, with none of the wait counted as work.
func (s scene) wantRecovered(id string) {
	s.t.Helper()
	s.elapse(time.Minute)
	view := s.get(id)
	s.WantEnd(view, run.FinalAnswer, "")
	if view.Held != nil || view.Usage.ActiveMS > time.Minute.Milliseconds() || view.Usage.Steps > 3 {
		s.t.Errorf("the run ended with the hold %+v and the usage %+v", view.Held, view.Usage)
	}
	s.Replay(id)
}

// modelFails has request a make a refund. The model then fails for as long as down says.
func (s scene) modelFails(failure Response, down func() bool) string {
	s.Model.Respond(func(prompt Request) Response {
		if prompt.Step() > 0 && down() {
			return failure
		}
		return scripts{"a": {Call(rig.Refund("pi_mug", 1200))}}.follow(prompt)
	})
	return s.Send(inConversation("a"))
}

func TestF26ARunWaitsForTheModelSaysWhyAndAnswers(t *testing.T) {
	t.Parallel()
	each(t, map[string]time.Duration{"8 s": 8 * time.Second, "10 min": 10 * time.Minute}, func(t *testing.T, lasts time.Duration) {
		s := newScene(t, rig.Config{})
		end := s.Clock.Now().Add(lasts)
		id := s.modelFails(Fail(http.StatusServiceUnavailable, "ServiceUnavailableException"), func() bool { return s.Clock.Now().Before(end) })
		s.wantWaitingOut(id, "model_unavailable")
		s.wantActions(id, actions.Succeeded)
		next := s.Send(inConversation("b"))
		if status := s.get(next).Status; status != run.Queued {
			t.Errorf("the next turn is %s", status)
		}
		s.elapse(end.Sub(s.Clock.Now()))
		s.wantRecovered(id)
		s.WantEnd(s.get(next), run.FinalAnswer, "")
		s.WantRefunds(1, 1)
		if tries := len(s.Model.Requests()); tries > maxTries {
			t.Errorf("the model was called %d times", tries)
		}
	})
}

func TestF45ADailyQuotaIsNamedAndWaitedOut(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	var lifted atomic.Bool
	id := s.modelFails(Fail(http.StatusTooManyRequests, "ThrottlingException"), func() bool { return !lifted.Load() })
	s.elapse(20 * time.Hour)
	if hold := s.wantWaitingOut(id, "model_throttled"); !strings.Contains(hold.Message, "a scripted error") {
		t.Errorf("the hold lacks the service's words, which say which quota it is: %+v", hold)
	}
	lifted.Store(true)
	s.wantRecovered(id)
}

func TestF26TheModelIsWaitedForUntilTheAgeLimit(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{Files: settings("bounds: {age: 1h}")})
	id := s.modelFails(Fail(http.StatusInternalServerError, "InternalServerException"), func() bool { return true })
	s.elapse(58 * time.Minute)
	s.wantWaitingOut(id, "model_unavailable")
	s.elapse(3 * time.Minute)
	s.WantEnd(s.get(id), run.TimeLimit, "age_limit")
	s.wantActions(id, actions.Succeeded)
}

func TestF26ARunWaitsForItsGuardrail(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{Files: settings("guardrail: {id: abc123, version: 2}")})
	s.script(scripts{"a": {Call(rig.Refund("pi_mug", 1200))}})
	s.Model.Guard(func(string) (blocked, down bool) { return false, true })
	id := s.Send(rig.Request("a"))
	s.elapse(10 * time.Minute)
	s.wantWaitingOut(id, "guardrail_unavailable")
	s.Model.Guard(func(string) (blocked, down bool) { return false, false })
	s.wantRecovered(id)
	s.wantTold("a", "re_sandbox_1")
}

func TestF27AnApprovedRefundIsPaidOnceWhenItCanBe(t *testing.T) {
	t.Parallel()
	type outage struct {
		begin func(*rig.Outages)
		code  string
	}
	each(t, map[string]outage{
		"429 to everything":   {func(o *rig.Outages) { o.Bank.Begin(http.StatusTooManyRequests, anyRequest) }, "throttled"},
		"429 to the write":    {func(o *rig.Outages) { o.Bank.Begin(http.StatusTooManyRequests, posts) }, "throttled"},
		"503 to everything":   {func(o *rig.Outages) { o.Bank.Begin(http.StatusServiceUnavailable, anyRequest) }, "downstream_unavailable"},
		"500 to the write":    {func(o *rig.Outages) { o.Bank.Begin(http.StatusInternalServerError, posts) }, "downstream_unavailable"},
		"a throttled write":   {func(o *rig.Outages) { o.Lambda.Begin(http.StatusTooManyRequests, executes) }, "tool_throttled"},
		"a throttled prepare": {func(o *rig.Outages) { o.Lambda.Begin(http.StatusTooManyRequests, anyInvocation) }, "tool_throttled"},
		"Lambda is down":      {func(o *rig.Outages) { o.Lambda.Begin(http.StatusInternalServerError, anyInvocation) }, "tool_unavailable"},
	}, func(t *testing.T, c outage) {
		s, asked := sofa(t, rig.Config{})
		s.Decide(asked, run.Approve)
		c.begin(&s.Outages)
		s.elapse(10 * time.Minute)
		s.wantWaitingOut(asked.RunID, c.code)
		if tries := s.Outages.Bank.Refused() + s.Outages.Lambda.Refused(); tries > maxTries || len(s.Pending()) > 0 {
			t.Errorf("it was tried %d times, and people are asked %+v", tries, s.Pending())
		}
		s.Outages.Bank.End()
		s.Outages.Lambda.End()
		s.wantRecovered(asked.RunID)
		s.wantActions(asked.RunID, actions.Succeeded)
		s.WantRefunds(1, 1)
	})
}

func anyInvocation(contract.Request) bool { return true }

func TestF27ARefundOutlastsAnOutageWhateverDies(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s := newScene(t, rig.Config{})
		s.script(scripts{"a": {Call(rig.Refund("pi_mug", 1200))}})
		s.Outages.Bank.Begin(http.StatusTooManyRequests, posts)
		id := s.Send(rig.Request("a"))
		s.wantWaitingOut(id, "throttled")
		arm(s.Rig)
		s.elapse(time.Minute)
		s.Outages.Bank.End()
		s.WantEnd(s.Settle(id), run.FinalAnswer, "")
		s.wantActions(id, actions.Succeeded)
		s.WantRefunds(1, 1)
	})
}

func TestF27ASubAgentWaitsOutAnOutageAndItsConversationWithIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, withClerk())
	s.script(scripts{"a": {askClerk()}, "clerk": {Call(rig.Refund("pi_mug", 100))}})
	s.Outages.Bank.Begin(http.StatusTooManyRequests, posts)
	id, next := s.Send(inConversation("a")), s.Send(inConversation("b"))
	s.elapse(10 * time.Minute)
	s.wantWaitingOut(id, "throttled")
	if status := s.get(next).Status; status != run.Queued {
		t.Errorf("the next turn is %s", status)
	}
	s.Outages.Bank.End()
	s.elapse(time.Minute)
	s.WantEnd(s.get(id), run.FinalAnswer, "")
	s.wantActions(id, actions.Succeeded)
}

// Each of these deaths follows a try that was recorded, so the run is not what kills its workers.
func TestF27DeathsThatAreSpreadOverAnOutageDoNotEndARun(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene) (end func()){
		"of the model": func(s scene) func() {
			var ended atomic.Bool
			s.modelFails(Fail(http.StatusServiceUnavailable, "ServiceUnavailableException"), func() bool { return !ended.Load() })
			return func() { ended.Store(true) }
		},
		"of the bank": func(s scene) func() {
			s.script(scripts{"a": {Call(rig.Refund("pi_mug", 1200))}})
			s.Outages.Bank.Begin(http.StatusTooManyRequests, posts)
			s.Send(inConversation("a"))
			return s.Outages.Bank.End
		},
	}, func(t *testing.T, begin func(scene) func()) {
		s := newScene(t, rig.Config{})
		end := begin(s)
		for range 10 {
			s.DieAt(rig.AfterCommit, 1)
			for range 2 {
				s.Sweep(6 * time.Minute)
				s.Drain()
			}
		}
		end()
		s.WantEnd(s.Settle(inConversation("a").RunID()), run.FinalAnswer, "")
		s.wantPaid("[1200]")
	})
}

// A service that is overloaded is slow to fail.
func TestF27SlowFailuresDoNotUseUpARunsActiveTime(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene, func() bool){
		"of the model": func(s scene, fails func() bool) {
			s.modelFails(Fail(http.StatusServiceUnavailable, "ServiceUnavailableException"), fails)
		},
		"of the bank": func(s scene, fails func() bool) {
			s.script(scripts{"a": {Call(rig.Refund("pi_mug", 1200))}})
			s.Outages.Bank.Begin(http.StatusServiceUnavailable, func(*http.Request) bool { return fails() })
			s.Send(inConversation("a"))
		},
	}, func(t *testing.T, begin func(scene, func() bool)) {
		s := newScene(t, rig.Config{Files: rig.Support("[refund_payment]", "bounds: {active_time: 90s}")})
		end := s.Clock.Now().Add(time.Hour)
		begin(s, func() bool {
			failing := s.Clock.Now().Before(end)
			if failing {
				s.Clock.Skip(50 * time.Second)
			}
			return failing
		})
		for range 4 {
			s.elapse(16 * time.Minute)
		}
		s.WantEnd(s.get(inConversation("a").RunID()), run.FinalAnswer, "")
		s.wantPaid("[1200]")
	})
}

func TestF27TwelveRefundsMeetOnOnePayment(t *testing.T) {
	t.Parallel()
	const refunds = 12
	s, all := newScene(t, rig.Config{}), scripts{}
	for n := range refunds {
		all[fmt.Sprint(n)] = []Response{Call(rig.Refund("pi_chair", 100+n))}
	}
	s.script(all)
	// The others all arrive while the first is at the bank.
	var met atomic.Bool
	s.Outages.Bank.Begin(http.StatusTooManyRequests, func(request *http.Request) bool {
		if posts(request) && !met.Swap(true) {
			var group sync.WaitGroup
			for n := 1; n < refunds; n++ {
				group.Go(func() { s.Send(rig.Request(fmt.Sprint(n))) })
			}
			group.Wait()
		}
		return false
	})
	s.Send(rig.Request("0"))
	s.elapse(10 * time.Minute)
	if made := len(s.Bank.Refunds()); made != refunds {
		t.Fatalf("%d refunds were made", made)
	}
	for name := range all {
		s.wantActions(rig.Request(name).RunID(), actions.Succeeded)
	}
}

func TestF27AWriteWaitsForABlockedResource(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.script(scripts{"a": {Call(rig.Refund("pi_kettle", 100))}, "b": {Call(rig.Refund("pi_kettle", 200))}})
	s.Bank.Inject(bank.StoredError)
	s.WantEnd(s.Run(rig.Request("a")), run.NeedsHuman, "outcome_unknown")
	id := s.Send(rig.Request("b"))
	s.elapse(time.Hour)
	s.wantWaitingOut(id, "resource_busy")
	s.wantActions(id, actions.Waiting)
	s.Decide(s.Pending()[0].Approval, run.DidNotHappen)
	s.wantRecovered(id)
	s.wantPaid("[200]")
}

func TestF27AThrottledFunctionIsNeverAQuestionForAPerson(t *testing.T) {
	t.Parallel()
	s, b := billed(t, (*billing).bare, false) // It can neither resend nor look up.
	s.script(scripts{"a": {moveTo("pro")}})
	s.Outages.Lambda.Begin(http.StatusTooManyRequests, func(request contract.Request) bool { return request.Op != contract.Prepare })
	id := s.Send(rig.Request("a"))
	s.elapse(time.Hour)
	s.wantWaitingOut(id, "tool_throttled")
	s.Outages.Lambda.End()
	s.wantRecovered(id)
	b.wantWrites(t, "[pro]")
}

func TestF27AReadGivesUpSoonAndTheModelIsTold(t *testing.T) {
	t.Parallel()
	s, list := newScene(t, rig.Config{}), Call(Use("list_payments", "{}"))
	s.script(scripts{"a": slices.Repeat([]Response{list}, 5)})
	s.Outages.Bank.Begin(http.StatusTooManyRequests, anyRequest)
	id := s.Send(rig.Request("a"))
	s.wantWaitingOut(id, "throttled")
	s.elapse(2 * time.Minute)
	s.wantTold("a", "throttled")
	s.elapse(10 * time.Minute)
	s.WantEnd(s.get(id), run.FinalAnswer, "") // Asking again after an outage is no stall.
}

func TestF27AWriteWaitsOnlyWhileItsAuthorityStands(t *testing.T) {
	t.Parallel()
	type authority struct {
		settings string
		amount   int
		stands   time.Duration
		reason   run.Reason
		code     string
	}
	each(t, map[string]authority{
		"an approval": {"approval: {expires: 1h}", 24000, 75 * time.Minute, run.FinalAnswer, ""},
		"a permit":    {"bounds: {age: 1h}", 100, time.Hour, run.TimeLimit, "age_limit"},
	}, func(t *testing.T, c authority) {
		s := newScene(t, rig.Config{Files: settings(c.settings)})
		s.script(scripts{"a": {Call(rig.Refund("pi_chair", c.amount))}})
		s.Outages.Bank.Begin(http.StatusTooManyRequests, posts)
		start, id := s.Clock.Now(), s.Send(rig.Request("a"))
		for _, asked := range s.Pending() {
			s.Decide(asked.Approval, run.Approve)
		}
		s.elapse(c.stands - 2*time.Minute)
		s.wantWaitingOut(id, "throttled")
		s.Clock.Set(start.Add(c.stands + time.Minute))
		s.Outages.Bank.End()
		s.elapse(time.Minute)
		s.WantEnd(s.get(id), c.reason, c.code)
		s.wantActions(id, actions.Expired)
		s.WantRefunds(0, 0)
	})
}

func TestF27ARunIsCancelledDuringAnOutage(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.script(scripts{"a": {Call(rig.Refund("pi_mug", 100))}})
	s.Outages.Bank.Begin(http.StatusTooManyRequests, posts)
	id := s.Send(rig.Request("a"))
	s.wantWaitingOut(id, "throttled")
	s.Cancel(id)
	s.Outages.Bank.End()
	s.Drain()
	s.WantEnd(s.get(id), run.Cancelled, "")
	s.wantActions(id, actions.Withdrawn)
	s.WantRefunds(0, 0)
}

func TestATryCostsNoMoreAsAnOutageGoesOn(t *testing.T) {
	t.Parallel()
	each(t, map[string]int{"the model": 0, "429": http.StatusTooManyRequests, "503": http.StatusServiceUnavailable}, func(t *testing.T, status int) {
		s := newScene(t, rig.Config{})
		var mended atomic.Bool
		s.Outages.Bank.Begin(status, func(r *http.Request) bool { return r.Method == http.MethodPost })
		id := s.modelFails(Fail(http.StatusTooManyRequests, "ThrottlingException"), func() bool { return !mended.Load() })
		readsIn := func(period time.Duration) int {
			before := s.Runs.Reads()
			s.elapse(period)
			return s.Runs.Reads() - before
		}
		readsIn(15 * time.Minute)
		early := readsIn(10 * time.Minute)
		readsIn(20 * time.Minute)
		if late := readsIn(10 * time.Minute); late > early*11/10 {
			t.Errorf("ten minutes took %d reads, and later %d", early, late)
		}
		mended.Store(true)
		s.Outages.Bank.End()
		s.wantRecovered(id)
		s.WantRefunds(1, 1)
	})
}
