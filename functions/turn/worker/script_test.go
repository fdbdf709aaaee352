package worker_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/local/memory"
	"interlock/internal/state/store"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// scene is a rig in which several requests are under way at once, and time passes as it does in a deployment.
type scene struct {
	*rig.Rig
	t   *testing.T
	bus *rig.Bus
}

func newScene(t *testing.T, cfg rig.Config) scene {
	bus := &rig.Bus{}
	cfg.Publish = bus.Publish
	if cfg.Open == nil {
		cfg.Open = rig.InMemory
	}
	return scene{rig.New(t, cfg), t, bus}
}

// withClerk is the support agent with a sub-agent, whose script is named "clerk".
func withClerk() rig.Config {
	files := settings(`sub_agents: {clerk: {purpose: Refunds., tools: [refund_payment]}}
ceilings: [{name: daily, tools: [refund_payment], per: user, period: day, money: {gbp: 1000}}]`)
	files["support/clerk.md"] = "You are the clerk."
	return rig.Config{Files: files}
}

func askClerk() Response { return Call(Use("delegate_to_clerk", `{"task":"Request clerk"}`)) }

// scripts are a model's replies, by the ID of the request that it is answering.
type scripts map[string][]Response

var (
	requestName = regexp.MustCompile(`Request (\w+)`)
	approvalID  = regexp.MustCompile(`apr_\w+`)
	effectID    = regexp.MustCompile(`eff_\w+`)
)

// turnOf returns the request that a prompt is for, and how many replies it has had.
func turnOf(prompt Request) (name string, step int) {
	for i, message := range slices.Backward(prompt.Messages) {
		for _, block := range slices.Backward(message.Content) {
			if block.Text != nil && requestName.MatchString(*block.Text) {
				return requestName.FindStringSubmatch(*block.Text)[1], (len(prompt.Messages) - i) / 2
			}
		}
	}
	return "", 0
}

// follow answers by position, so it outlasts any death. $apr and $eff stand for the last such ID in the prompt.
func (all scripts) follow(prompt Request) Response {
	name, step := turnOf(prompt)
	if step >= len(all[name]) {
		return Say("Done.")
	}
	last := func(id *regexp.Regexp) string {
		found := append([]string{"none"}, id.FindAllString(prompt.Prose(), -1)...)
		return found[len(found)-1]
	}
	ids := strings.NewReplacer("$apr", last(approvalID), "$eff", last(effectID))
	reply := all[name][step]
	reply.Content = slices.Clone(reply.Content)
	for i, block := range reply.Content {
		if use := block.ToolUse; use != nil {
			reply.Content[i] = Use(use.Name, ids.Replace(string(use.Input)))
		}
	}
	return reply
}

func (s scene) script(all scripts) { s.Model.Respond(all.follow) }

// prompt is the last that was sent for a request.
func (s scene) prompt(name string) Request {
	s.t.Helper()
	for _, prompt := range slices.Backward(s.Model.Requests()) {
		if turn, _ := turnOf(prompt); turn == name {
			return prompt
		}
	}
	s.t.Fatalf("the model was never asked about request %s", name)
	return Request{}
}

func (s scene) told(name string) string { return strings.Join(s.prompt(name).Results(), "\n") }

func (s scene) wantTold(name string, fragments ...string) {
	s.t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(s.told(name), fragment) {
			s.t.Fatalf("in request %s the model was told %.1000q, want %q", name, s.told(name), fragment)
		}
	}
}

// elapse sweeps and delivers once a minute, or 20 times in all if that is less often.
func (s scene) elapse(d time.Duration) {
	s.Drain()
	for end := s.Clock.Now().Add(d); s.Clock.Now().Before(end); s.Drain() {
		s.Sweep(min(max(time.Minute, d/20), end.Sub(s.Clock.Now())))
	}
}

// get returns a run as the API shows it to the customer.
func (s scene) get(id string) run.View {
	s.t.Helper()
	return testkit.Decode[run.View](s.t, s.Want(rig.Customer(), "GET /v1/runs/"+id, "", "", http.StatusOK, ""))
}

// post has the API accept a message in the conversation, which no worker has yet seen.
func (s scene) post(name, words string) {
	s.t.Helper()
	body := inConversation(name).Body
	body.Input += ": " + words
	s.Want(rig.Customer(), "POST /v1/runs", name, testkit.Encode(s.t, body), http.StatusAccepted, "")
}

// shown returns an approval as an approver now sees it.
func (s scene) shown(approval run.Approval) views.Case {
	s.t.Helper()
	return testkit.Decode[views.Case](s.t, s.Want(rig.Approver(1), "GET /v1/approvals/"+approval.ID, "", "", http.StatusOK, ""))
}

// vote returns the status of a first approver's yes.
func (s scene) vote(approval run.Approval) int {
	return s.Call(rig.Approver(1), "POST /v1/approvals/"+approval.ID+"/decision", "", fmt.Sprintf(`{"decision":"approve","digest":%q}`, approval.Digest)).Code
}

func (s scene) wantPaid(amounts string) {
	s.t.Helper()
	wantAmounts(s.t, s.Rig, amounts)
}

func (s scene) wantActions(id string, want ...actions.Status) []actions.Entry {
	s.t.Helper()
	entries := s.get(id).Actions
	var got []actions.Status
	for _, entry := range entries {
		got = append(got, entry.Status)
		if entry.Call == "" || entry.Tool == "" || entry.Summary == "" || len(entry.Arguments) == 0 {
			s.t.Errorf("an action is incomplete: %+v", entry)
		}
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the actions are %s, want %q", testkit.Encode(s.t, entries), want)
	}
	return entries
}

// meanwhile does something when a process passes its nth point from now.
func meanwhile(r *rig.Rig, nth int, do func()) (happened func() bool) {
	var passed atomic.Int64
	r.At(func(rig.Point) bool {
		if passed.Add(1) == int64(nth) {
			do()
		}
		return false
	})
	return func() bool { return passed.Load() >= int64(nth) }
}

// tapped is a table that calls a test before each use, which fails if the test returns an error.
type tapped struct {
	store.Store
	tap func(writes bool) error
}

func tap(table string, before func(writes bool) error) func(string) store.Store {
	return func(name string) store.Store {
		if name != table {
			return memory.New()
		}
		return tapped{memory.New(), before}
	}
}

func (t tapped) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if err := t.tap(false); err != nil {
		return store.Item{}, err
	}
	return t.Store.Get(ctx, key)
}

func (t tapped) Range(ctx context.Context, query store.Query) ([]store.Item, error) {
	if err := t.tap(false); err != nil {
		return nil, err
	}
	return t.Store.Range(ctx, query)
}

func (t tapped) Commit(ctx context.Context, writes ...store.Write) error {
	if err := t.tap(true); err != nil {
		return err
	}
	return t.Store.Commit(ctx, writes...)
}

// each runs a test in parallel for every named case.
func each[Case any](t *testing.T, cases map[string]Case, test func(*testing.T, Case)) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}
