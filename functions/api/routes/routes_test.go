package routes_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

const hello = `{"agent":"support","input":"hello"}`

type server struct {
	*rig.Rig
	t *testing.T
}

func newAPI(t *testing.T) server { return server{rig.New(t, rig.Config{}), t} }

// want makes a request, and requires a status and a fragment of the answer.
func (a server) want(caller actor.Actor, route, key, body string, status int, fragment string) []byte {
	a.t.Helper()
	response := a.Want(caller, route, key, body, status, fragment)
	if status >= 400 {
		if cause := testkit.Decode[fault.Error](a.t, response); cause.Category == "" || cause.Code == "" || cause.Message == "" {
			a.t.Fatalf("%s: incomplete error %s", route, response)
		}
	}
	return response
}

func (a server) create(key, body string) string {
	a.t.Helper()
	return testkit.Decode[run.View](a.t, a.want(rig.Customer(), "POST /v1/runs", key, body, 202, `"status":"queued"`)).ID
}

func TestBadInputNamesItsCause(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("taken", hello)
	input := func(n int) string { return `{"agent":"support","input":"` + strings.Repeat("a", n) + `"}` }
	for _, c := range []struct {
		route, key, body string
		status           int
		fragment         string
	}{
		{"POST /v1/runs", "k", `{"agent":"support",`, 400, "malformed_json"},
		{"POST /v1/runs", "k", "", 400, "malformed_json"},
		{"POST /v1/runs", "k", hello + hello, 400, "malformed_json"},
		{"POST /v1/runs", "k", "{\"agent\":\"support\",\"input\":\"\xff\"}", 400, "UTF-8"},
		{"POST /v1/runs", "k", `{"agent":"nobody","input":"x"}`, 400, `unknown agent \"nobody\"`},
		{"POST /v1/runs", "k", `{"agent":"support","input":"x","actor":{}}`, 400, `unknown field \"actor\"`},
		{"POST /v1/runs", "k", `{"agent":"support","input":["x"]}`, 400, `\"input\" must be of type string`},
		{"POST /v1/runs", "k", `{"agent":"support","input":" "}`, 400, `\"input\" is required`},
		{"POST /v1/runs", "k", `null`, 400, `\"agent\" is required`},
		{"POST /v1/runs", "", hello, 400, "Idempotency-Key"},
		{"POST /v1/runs", strings.Repeat("k", 257), hello, 400, "over 256 bytes"},
		{"POST /v1/runs", "\xff", hello, 400, "not UTF-8"},
		{"POST /v1/runs", "taken", input(1), 409, "different body"},
		{"POST /v1/runs", "k", input(512<<10 + 1), 413, "the limit is 524288"},
		{"POST /v1/runs", "k", input(40 << 20), 413, "the limit is 33554432"},
		{"GET /v1/runs?limit=0", "", "", 400, "invalid_limit"},
		{"GET /v1/runs?cursor=x", "", "", 400, "invalid_cursor"},
		{"GET /v1/runs/x/events?cursor=-1", "", "", 400, "invalid_cursor"},
		{"GET /v1/runs/" + strings.Repeat("x", 5000), "", "", 404, "run_not_found"},
		{"DELETE /v1/runs", "", "", 405, "method_not_allowed"},
		{"GET /v2/runs", "", "", 404, "route_not_found"},
	} {
		a.want(rig.Customer(), c.route, c.key, c.body, c.status, c.fragment)
	}
	a.want(actor.Actor{ID: "u"}, "POST /v1/runs", "k", hello, 401, "tenant")

	a.want(rig.Customer(), "POST /v1/runs", "taken", "{ \"input\": \"hello\",\r\n \"agent\": \"support\" }", 200, "run_")
	a.WantEnd(a.Settle(a.create("k", input(512<<10))), run.FinalAnswer, "")
}

func TestARunOutlivesItsLostWakeUp(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.Queue.Break(errors.New("the queue is unreachable"))
	id := a.create("k", hello)
	a.Queue.Break(nil)
	a.WantEnd(a.Settle(id), run.FinalAnswer, "")
}

func TestAnotherCallersRunDoesNotExist(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	id := a.create("k", hello)
	otherUser, otherTenant := rig.Customer(), rig.Customer()
	otherUser.ID, otherTenant.Tenant = "other", "other"
	for _, other := range []actor.Actor{otherUser, otherTenant} {
		for _, route := range []string{"GET /v1/runs/%s", "GET /v1/runs/%s/events", "POST /v1/runs/%s/cancel"} {
			a.want(other, fmt.Sprintf(route, id), "", "", 404, "not_found")
		}
		a.want(other, "GET /v1/runs", "", "", 200, `{"runs":[]}`)
		a.want(other, "POST /v1/runs", "k", hello, 202, "queued")
	}
	a.WantEnd(a.Settle(id), run.FinalAnswer, "")
	a.want(rig.Customer(), "POST /v1/runs/"+id+"/cancel", "", "", 200, "final_answer")
}

type page struct {
	Runs   []run.Summary
	Events []struct {
		Seq  int
		Type string
	}
	Next string `json:"next_cursor"`
}

func (a server) pages(route string) (all page) {
	for first := true; first || all.Next != ""; first = false {
		p := testkit.Decode[page](a.t, a.want(rig.Customer(), route+"?limit=2&cursor="+all.Next, "", "", 200, ""))
		if n := len(p.Runs) + len(p.Events); n == 0 || n > 2 {
			a.t.Fatalf("a page has %d items", n)
		}
		all = page{append(all.Runs, p.Runs...), append(all.Events, p.Events...), p.Next}
	}
	return all
}

func TestRunsAreListedNewestFirst(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	var want, got []string
	for i := range 6 {
		want = slices.Insert(want, 0, a.create(fmt.Sprint(i), hello))
	}
	for _, summary := range a.pages("GET /v1/runs").Runs {
		got = append(got, summary.ID)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheFeed(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.Model.Play(Call(Think("private"), rig.Refund("pi_lamp", 1), rig.Refund("pi_chair", 9000)))
	id := a.create("k", hello)
	route := "GET /v1/runs/" + id + "/events"
	a.want(rig.Customer(), route+"?cursor=1", "", "", 200, `{"events":[],"next_cursor":"1"}`)
	a.Decide(a.Settle(id).WaitingFor[0], run.Approve)
	a.Settle(id)

	var types []string
	for i, event := range a.pages(route).Events {
		types = append(types, event.Type)
		if event.Seq != i+1 {
			t.Fatalf("event %d has the number %d", i+1, event.Seq)
		}
	}
	want := "accepted started model_asked model_replied call_ruled call_resolved call_ruled waiting " +
		"call_decided call_ruled call_resolved model_asked model_replied finished"
	if got := strings.Join(types, " "); got != want {
		t.Errorf("the events are %s", got)
	}
	if all := string(a.want(rig.Customer(), route, "", "", 200, "denied_by_policy")); strings.Contains(all, "cus_other") || strings.Contains(all, "private") {
		t.Errorf("the feed shows facts or reasoning: %s", all)
	}
}

func TestDecisions(t *testing.T) {
	t.Parallel()
	park := func(t *testing.T) (a server, approval run.Approval, route, approve string) {
		a = newAPI(t)
		a.Model.Play(Call(rig.Refund("pi_chair", 9000)))
		approval = a.Settle(a.create("k", hello)).WaitingFor[0]
		a.want(rig.Approver(1), "GET /v1/approvals", "", "", 200, approval.Digest)
		return a, approval, "POST /v1/approvals/" + approval.ID + "/decision", `{"decision":"approve","digest":"` + approval.Digest + `"}`
	}
	const none = `{"approvals":[]}`

	t.Run("only another person with the role can approve that exact action", func(t *testing.T) {
		a, approval, route, approve := park(t)
		self, outsider := rig.Customer(), rig.Approver(1)
		self.Roles, outsider.Tenant = []string{"approver"}, "other"
		a.want(rig.Customer(), "GET /v1/approvals", "", "", 200, none)
		a.want(outsider, "GET /v1/approvals", "", "", 200, none)
		a.want(rig.Customer(), route, "", approve, 403, "not_an_approver")
		a.want(self, route, "", approve, 403, "self_approval")
		a.want(outsider, route, "", approve, 404, "not_found")
		a.want(rig.Approver(1), route, "", `{"decision":"approve","digest":"other"}`, 409, "digest_mismatch")
		a.want(rig.Approver(1), route, "", `{"decision":"approve"}`, 400, "digest")
		a.want(rig.Approver(1), route, "", strings.Replace(approve, "approve", "expire", 1), 400, "decision")
		a.Sweep(time.Hour)
		if a.Settle(approval.RunID).Status != run.Waiting {
			t.Fatal("the run moved on")
		}
		a.WantRefunds(0, 0)
	})
	t.Run("the first decision stands", func(t *testing.T) {
		a, approval, route, approve := park(t)
		for range 2 {
			a.want(rig.Approver(1), route, "", approve, 200, "approver-1")
			a.want(rig.Approver(1), route, "", strings.Replace(approve, "approve", "reject", 1), 409, "already_decided")
			a.want(rig.Approver(1), "GET /v1/approvals", "", "", 200, none)
			a.Settle(approval.RunID)
		}
		a.WantRefunds(1, 1)
	})
	t.Run("too late", func(t *testing.T) {
		a, _, route, approve := park(t)
		a.Clock.Skip(25 * time.Hour)
		a.want(rig.Approver(1), "GET /v1/approvals", "", "", 200, none)
		a.want(rig.Approver(1), route, "", approve, 409, "approval_expired")
	})
	t.Run("cancelled", func(t *testing.T) {
		a, approval, route, approve := park(t)
		a.want(rig.Customer(), "POST /v1/runs/"+approval.RunID+"/cancel", "", "", 202, "")
		a.want(rig.Approver(1), "GET /v1/approvals", "", "", 200, none)
		a.want(rig.Approver(1), route, "", approve, 409, "approval_withdrawn")
	})
}
