package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// served is a rig that the CLI reaches by --server. The test is its worker and its clock.
type served struct {
	*rig.Rig
	t        *testing.T
	dir, url string
}

func serveRig(t *testing.T) served {
	r := rig.New(t, rig.Config{})
	server := httptest.NewServer(r.API)
	t.Cleanup(server.Close)
	return served{r, t, t.TempDir(), server.URL}
}

func (s served) say(text string, replies ...Response) run.View {
	request := rig.Request(text)
	request.Input, request.ConversationID = text, "c"
	s.Model.Play(replies...)
	return s.Run(request)
}

func (s served) cli(command string, code int, fragments ...string) []byte {
	s.t.Helper()
	return interlock(s.t, s.dir, append(strings.Fields(command), "--server", s.url), code, fragments...)
}

func (s served) talk(args ...string) *talking {
	return talk(s.t, s.dir, nil, append(args, "--server", s.url, "--actor", testkit.Encode(s.t, demo.Customer()))...)
}

// untilHeld is the worker until the CLI has sent so many requests, and each has been held.
func (s served) untilHeld(runs int) {
	testkit.Eventually(s.t, "the runs were held", func() bool {
		s.Drain()
		return strings.Count(s.Call(demo.Customer(), "GET /v1/runs", "", "").Body.String(), `"waiting"`) == runs
	})
}

func (s served) outlast(tries int) {
	for range tries {
		s.Sweep(time.Minute)
		s.Drain()
	}
}

func unavailable(Request) Response {
	return Fail(http.StatusServiceUnavailable, "ServiceUnavailableException")
}

func TestAYesAtTheCommandLineCoversOnlyWhatWasRead(t *testing.T) {
	t.Parallel()
	s := serveRig(t)
	asked := s.WantWaiting(s.say("Refund the chair", Call(rig.Refund("pi_chair", 24000))))
	s.say("Never mind\nstatus     decided")
	const later = `"Never mind\nstatus     decided"`
	s.cli("approvals list", 0, "later messages: 1")
	s.cli("approvals approve "+asked.ID, 1, "nothing was decided", later)
	s.cli("approvals approve "+asked.ID+" --digest "+asked.Digest, 1, "digest_mismatch", later)
	s.cli("approvals edit "+asked.ID+" "+string(rig.Refund("pi_chair", 4000).ToolUse.Input), 1, "nothing was decided", later)
	s.WantWaiting(s.Settle(asked.RunID))

	shown := s.cli("approvals show "+asked.ID, 0, `"Refund the chair"`, later)
	s.cli("approvals approve "+asked.ID+" --digest "+string(regexp.MustCompile(`(?m)^digest +(\w+)`).FindSubmatch(shown)[1]), 0)
	s.Settle(asked.RunID)
	s.WantRefunds(1, 1)
}

func TestTheCommandLineShowsARepeatWhatChangedAndWhatElseWaits(t *testing.T) {
	t.Parallel()
	s := serveRig(t)
	large := s.WantWaiting(s.say("Refund £100 of the chair", Call(rig.Refund("pi_chair", 10000))))
	effect := s.say("And £10 of it now", Call(rig.Refund("pi_chair", 1000))).Effects[0].ID
	repeat := s.WantWaiting(s.say("And £10 more", Call(Use("repeat_action", `{"effect_id":"`+effect+`","why":"A second leg broke."}`))))
	s.cli("approvals show "+repeat.ID, 0, "REPEAT", effect, "done at", `model's words, not the requester's: "A second leg broke."`, "also open  "+large.ID)
	s.cli("approvals reject "+repeat.ID, 0)
	s.Settle(repeat.RunID)

	s.Decide(s.Pending()[0].Approval, run.Approve)
	again := s.WantWaiting(s.Settle(large.RunID))
	s.cli("approvals list", 0, "changed since it was approved")
	s.cli("approvals show "+again.ID, 0, `CHANGED    "facts.refunded_minor"`, `was      "0"`, `now      "1000"`)
}

func TestAReplyIsPrintedWithItsActions(t *testing.T) {
	t.Parallel()
	s, as := serveRig(t), " --conversation c --actor "+testkit.Encode(t, demo.Customer())
	denied := s.say("lamp", Call(rig.Refund("pi_lamp", 100)), Say("Your refund has been made."))
	for _, command := range []string{"run support lamp --key lamp" + as, "runs show " + denied.ID} {
		if stdout := s.cli(command, 0, "action: denied: "); string(stdout) != "Your refund has been made.\n" {
			t.Errorf("standard output has %q", stdout)
		}
	}
	s.cli("runs show "+s.say("nothing", Say("Your refund has been made.")).ID, 0, "action: none")

	s.Bank.Inject(bank.PendRefund)
	pending := s.say("mug", Call(rig.Refund("pi_mug", 100)))
	s.Bank.Move("pending", "failed")
	s.outlast(1)
	s.cli("runs show "+pending.ID, 0, "action: failed: ")
	if view := testkit.Decode[run.View](t, s.cli("runs show --json "+pending.ID, 0)); view.Actions[0].Status != actions.Failed {
		t.Errorf("the actions are %+v", view.Actions)
	}
}

func TestRunWaitsOutAnOutageAndSaysWhy(t *testing.T) {
	t.Parallel()
	s := serveRig(t)
	s.Model.Respond(unavailable)
	killed := s.talk("run", "support", "hello", "--key", "k", "--quiet")
	s.untilHeld(1)
	killed.until("held (model_unavailable)")
	killed.until(`--key "k"`)
	testkit.Must(t, killed.Process.Kill())
	_ = killed.Wait() // It says only that it was killed.

	p := s.talk("run", "support", "hello", "--key", "k")
	s.outlast(5)
	s.Model.Play(Say("Hello again."))
	s.outlast(1)
	var output string
	for p.output.Scan() {
		output += p.output.Text() + "\n"
	}
	testkit.Must(t, p.Wait())
	if !strings.Contains(output, "Hello again.") || strings.Count(output, "no reply") != 1 || strings.Count(output, "│ step") != 1 {
		t.Errorf("after %d tries, it printed:\n%s", len(s.Model.Requests()), output)
	}
}

func TestAChatAndAFileWaitOutAnOutage(t *testing.T) {
	t.Parallel()
	s := serveRig(t)
	s.Outages.Bank.Begin(http.StatusTooManyRequests, func(r *http.Request) bool { return r.Method == http.MethodPost })
	s.Model.Follow(Call(rig.Refund("pi_mug", 100)))
	testkit.Must(t, os.WriteFile(filepath.Join(s.dir, "requests.txt"), []byte("Refund the mug"), 0o600))
	file := s.talk("run", "support", "--file", "requests.txt")
	s.untilHeld(1)
	file.until("held (")
	s.Outages.Bank.End()
	s.outlast(1)
	if line := file.until(`"run_id"`); !strings.Contains(line, `"final_answer"`) || !strings.Contains(line, `"status":"succeeded"`) {
		t.Errorf("its line is %s", line)
	}
	testkit.Must(t, file.Wait())

	s.Model.Respond(unavailable)
	chat := s.talk("chat", "support").say("Hello\n")
	s.untilHeld(1)
	chat.until("held (model_unavailable)")
	testkit.Must(t, chat.Process.Signal(os.Interrupt))
	testkit.Eventually(t, "the held run was cancelled", func() bool {
		s.Drain()
		return strings.Contains(s.Call(demo.Customer(), "GET /v1/runs", "", "").Body.String(), `"cancelled"`)
	})
	testkit.Must(t, chat.Wait())
}

func TestAnEvalGivesUpOnAModelThatIsDown(t *testing.T) {
	t.Parallel()
	dir, _ := folder(t)
	model := Start(t)
	model.Respond(unavailable)
	interlockWith(t, dir, []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + model.URL}, words("eval support --model bedrock -k 1 --patience 1ms"), 1,
		"could not be run", "not of the agent", "model_unavailable")
}

func TestTheScriptWithdrawsAndRepeats(t *testing.T) {
	t.Parallel()
	interlock(t, t.TempDir(), strings.Fields("eval support -k 1 --case never-mind --case second-of-the-same --case asks-again"), 0, "3 cases")
}
