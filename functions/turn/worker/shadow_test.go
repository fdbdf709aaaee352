package worker_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
)

const dailyCeiling = "ceilings: [{name: daily, tools: [refund_payment], per: user, period: day, money: {gbp: 6000}}]\n"

func inMode(mode, more string) map[string]string {
	files := settings("mode: " + mode + "\n" + more)
	files["slack.yaml"] = slackapi.Settings
	return files
}

func (s scene) wantWouldBe(id string, want ...actions.Status) {
	s.t.Helper()
	for i, entry := range s.get(id).Actions {
		if i >= len(want) || entry.Status != actions.Shadowed || entry.WouldBe != want[i] || entry.EffectID != "" {
			s.t.Fatalf("action %d is %+v; want them shadowed, as %q", i, entry, want)
		}
	}
	if got := s.get(id); len(got.Actions) != len(want) || len(got.Effects) > 0 {
		s.t.Fatalf("the run is %+v", got)
	}
}

func TestAShadowRunSaysWhatWouldHaveHappenedAndLeavesNoMarkWhateverDies(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s := newScene(t, rig.Config{Files: inMode("shadow", dailyCeiling)})
		s.script(scripts{"a": {
			Call(Use("list_payments", "{}")),
			Call(rig.Refund("pi_kettle", 4500), rig.Refund("pi_chair", 24000), rig.Refund("pi_lamp", 100), rig.Refund("pi_mug", 1300), rig.Refund("pi_chair", 2000)),
		}})
		arm(s.Rig)
		view := s.Run(rig.Request("a"))
		s.WantEnd(view, run.FinalAnswer, "")
		// The last is within policy, but not within what the first leaves of the ceiling.
		s.wantWouldBe(view.ID, actions.Allowed, actions.Waiting, actions.Denied, actions.Failed, actions.Waiting)
		s.WantRefunds(0, 0)
		if stored := s.Runs.Contents(); s.Ledger.Contents() != "" || len(s.Pending())+len(s.Slack.Messages()) > 0 || len(records(s.Runs, "ceiling#", "")) > 0 || strings.Contains(stored, "apr_") {
			t.Errorf("it left a mark; the ledger has %q", s.Ledger.Contents())
		}
		for _, entry := range s.Replay(view.ID) {
			if entry.Decision != nil && entry.Decision.Differs {
				t.Errorf("a replay differs: %+v", entry.Decision)
			}
		}
	})
}

func TestAShadowRunIsMarkedAndItsReplyIsOnlyInItsOutput(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{Files: inMode("shadow", "")})
	s.Model.Follow(Call(rig.Refund("pi_mug", 100)), Say("It is refunded."))
	screen := rig.NewScreen(t)
	view := s.Watch(inConversation("a"), screen)
	if _, ever := screen.Shown(); view.Mode != run.Shadow || !strings.Contains(view.Notice, "shadow") || view.Reply() != "It is refunded." || ever != "" {
		t.Errorf("a stream showed %q of %+v", ever, view)
	}
	wantNone(t, "the transcript", testkit.Encode(t, s.transcript("")), "It is refunded.")
	s.Want(rig.Customer(), "POST /v1/runs", "b", `{"agent":"support","input":"Hello"}`, http.StatusAccepted, `"mode":"shadow"`)
	s.Want(rig.Customer(), "GET /v1/runs/"+view.ID+"/events", "", "", http.StatusOK, `"mode":"shadow"`)
	if items := s.bus.Items(); len(items) != 1 || items[0].Mode != run.Shadow || items[0].Source() == (views.Announcement{}).Source() || items[0].Actions.Shadowed != 1 {
		t.Errorf("producers heard %+v", items)
	}
}

func TestALiveRunTakesNothingOfAShadowRunsForDone(t *testing.T) {
	t.Parallel()
	const more = dailyCeiling + "memory: true\nhand_off: true"
	s := newScene(t, rig.Config{Files: inMode("shadow", more)})
	refund := Call(rig.Refund("pi_kettle", 4500))
	s.script(scripts{"a": {refund, save("refunded already"), Say("I have refunded it.")}, "b": {handOff("Help")}, "c": {refund}, "d": {recall(), refund}})
	s.Run(inConversation("a"))
	s.WantEnd(s.Run(inConversation("b")), run.HandedOff, "")
	s.Want(rig.Approver(1), "GET /v1/handoffs", "", "", http.StatusOK, `"handoffs":[]`)
	s.post("c", "It is accepted, and has yet to start.")

	s.Deploy(inMode("live", more))
	s.Drain()
	s.wantWouldBe(inConversation("c").RunID(), actions.Allowed)
	live := s.Run(inConversation("d"))
	s.wantActions(live.ID, actions.Succeeded)
	s.WantRefunds(1, 1)
	wantNone(t, "the live prompt", s.prompt("d").Prose(), "I have refunded it.", "refunded already", "Request a", "SHADOWED")
}

func TestNoLiveRunWritesOnceItsAgentIsInShadowMode(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene) string{
		"one that waits for a person": func(s scene) string {
			s.script(scripts{"a": {Call(rig.Refund("pi_chair", 24000))}})
			asked := s.WantWaiting(s.Run(rig.Request("a")))
			s.Decide(asked, run.Approve)
			return asked.RunID
		},
		"one that has its grant": func(s scene) string {
			s.script(scripts{"a": {Call(rig.Refund("pi_mug", 100))}})
			s.DieAt(rig.BeforeInvoke, 2)
			return s.Send(rig.Request("a"))
		},
	}, func(t *testing.T, begin func(scene) string) {
		s := newScene(t, rig.Config{Files: inMode("live", "")})
		id := begin(s)
		s.Deploy(inMode("shadow", ""))
		s.elapse(12 * time.Minute)
		s.wantWouldBe(id, actions.Allowed)
		s.WantRefunds(0, 0)
		wantNone(t, "what the model was told, since its reply will be shown,", s.told("a"), "trial")
	})
}

func TestAShadowRunAsksForNoConfirmationAndTakesNothingBack(t *testing.T) {
	t.Parallel()
	s, asked := confirming(t, confirmRefunds, "")
	files := rig.Support("[refund_payment]", "mode: shadow")
	files["support/policy.cedar"] = confirmRefunds
	s.Deploy(files)
	s.script(scripts{"b": {takeBack(asked.ID), Call(rig.Refund("pi_mug", 100))}})
	s.wantWouldBe(s.Run(inConversation("b")).ID, actions.Waiting)
	s.wantConfirmation(s.get(asked.RunID))
}

func TestASubAgentAndADirectCallAreShadowedToo(t *testing.T) {
	t.Parallel()
	cfg := withClerk()
	cfg.Files["support/agent.yaml"] += "\nmode: shadow"
	s := newScene(t, cfg)
	s.script(scripts{"a": {askClerk()}, "clerk": {Call(rig.Refund("pi_mug", 100))}})
	s.wantWouldBe(settleAll(s.Rig, s.Send(rig.Request("a")), run.Done).ID, actions.Allowed)

	outsider := rig.Connect(t, rig.As(rig.Customer(), s.Serve()+"/mcp/support"), "")
	told := outsider.Want("SHADOWED shadowed", "refund_payment", string(rig.Refund("pi_mug", 100).ToolUse.Input))
	wantNone(t, "what an outside agent is told", testkit.Encode(t, told), "trial")
	s.WantRefunds(0, 0)
}
