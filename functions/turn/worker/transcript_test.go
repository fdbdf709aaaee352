package worker_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/client/api"
)

func (s scene) transcript(query string) api.Conversation {
	s.t.Helper()
	return testkit.Decode[api.Conversation](s.t, s.Want(rig.Customer(), "GET /v1/conversations/"+inConversation("").ConversationID+query, "", "", http.StatusOK, ""))
}

// wantTranscript takes each message's role and request.
func (s scene) wantTranscript(want string) []views.Message {
	s.t.Helper()
	var got []string
	messages := s.transcript("").Messages
	for _, m := range messages {
		got = append(got, string(m.Role)+" "+m.RequestID)
	}
	if strings.Join(got, ", ") != want {
		s.t.Fatalf("the transcript is %q, want %q", got, want)
	}
	return messages
}

func TestAWaitingRunSaysWhatIsTrueAndItsAnswerArrivesLast(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	s.Run(inConversation("b"))
	if waiting := s.wantTranscript("user a, harness a, user b, assistant b")[1]; !strings.Contains(waiting.Text, "200.00 GBP on pi_sofa is waiting") || len(waiting.WaitingFor) != 1 {
		t.Errorf("the customer reads %+v", waiting)
	}
	s.Clock.Skip(5 * time.Hour)
	s.Decide(s.shown(asked).Approval, run.Approve)
	s.Drain()
	if answer := s.wantTranscript("user a, user b, assistant b, assistant a")[3]; answer.Text != "Done." || answer.Actions[0].Status != actions.Succeeded {
		t.Errorf("the customer reads %+v", answer)
	}
	s.Want(rig.Approver(1), "GET /v1/conversations/"+inConversation("").ConversationID, "", "", http.StatusNotFound, "conversation_not_found")
	erase(t, s.Rig)
	s.wantTranscript("")
}

func TestALongTranscriptIsReadBackInPages(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	var want, got []string
	for i := range 9 {
		want = append(want, fmt.Sprint(i))
		s.post(want[i], strings.Repeat("<", i/6*400_000)) // Two of these are over a response's limit.
	}
	for page, pages := s.transcript("?limit=4"), 1; ; page, pages = s.transcript("?limit=4&cursor="+page.Next), pages+1 {
		for _, m := range slices.Backward(page.Messages) {
			got = slices.Insert(got, 0, m.RequestID)
		}
		if page.Next == "" {
			if !slices.Equal(got, want) || pages < 4 {
				t.Errorf("%d pages gave %q", pages, got)
			}
			return
		}
	}
}

func handOff(summary string) Response {
	return Call(Use("hand_off_conversation", fmt.Sprintf(`{"summary":%q}`, summary)))
}

func TestAfterAHandOffTheAgentIsSilentUntilItIsHandedBackWhateverDies(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s := newScene(t, rig.Config{Files: rig.Support("[refund_payment]", "hand_off: true")})
		s.script(scripts{"a": {Call(rig.Refund("pi_kettle", 500))}, "b": {handOff("They want a manager.")}})
		s.Run(inConversation("a"))
		arm(s.Rig)
		passed := s.Run(inConversation("b"))
		s.elapse(7 * time.Minute)
		s.WantEnd(passed, run.HandedOff, "")
		asked := len(s.Model.Requests())
		s.WantEnd(s.Run(inConversation("c")), run.HandedOff, "")
		const announced = "a Run Finished final_answer; b Run Finished handed_off; b Conversation Handed Off handed_off; "
		if len(s.Model.Requests()) > asked || !strings.HasPrefix(heard(s.bus), announced) || strings.Contains(heard(s.bus), "c Conv") || !s.transcript("").HandedOff {
			t.Fatalf("the model was asked %d more times, and producers heard %q", len(s.Model.Requests())-asked, heard(s.bus))
		}

		open := testkit.Decode[api.HandOffPage](t, s.Want(rig.Approver(1), "GET /v1/handoffs", "", "", http.StatusOK, "")).HandOffs
		taken := testkit.Decode[views.HandOff](t, s.Want(rig.Approver(1), "GET /v1/handoffs/"+passed.ID, "", "", http.StatusOK, "want a manager"))
		if len(open) != 1 || len(taken.Actions) != 1 || len(taken.Messages) != 6 {
			t.Fatalf("%d are open, and the person is given %+v", len(open), taken)
		}
		for range 2 {
			s.Want(rig.Approver(1), "POST /v1/handoffs/"+passed.ID+"/return", "", "", http.StatusOK, `"open":false`)
		}
		s.Want(rig.Approver(1), "GET /v1/handoffs/"+passed.ID, "", "", http.StatusNotFound, "")
		s.WantEnd(s.Run(inConversation("d")), run.FinalAnswer, "")
		if prose := s.Model.Last().Prose(); !strings.Contains(prose, "Request c") {
			t.Errorf("the agent is not told what was said meanwhile: %s", prose)
		}
	})
}

func TestOnlyTheTenantsPeopleTakeAHandOffAndItGoesWithItsRun(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{Files: rig.Support("[]", "hand_off: true")})
	s.Model.Respond(func(prompt Request) Response { return handOff("Call " + strings.Fields(prompt.Prose())[2]) })
	request := with("a", testkit.PDF(""))
	request.Input += " " + plantedEmail
	id := s.Run(request).ID
	file := "GET /v1/runs/" + id + "/attachments/" + request.Detached().Files[0].SHA256 + "?hand_off=" + id
	for _, other := range []actor.Actor{rig.Customer(), {ID: "approver-1", Tenant: "bank", Roles: []string{"approver"}}} {
		s.Want(other, "GET /v1/handoffs", "", "", http.StatusOK, `"handoffs":[]`)
		for _, route := range []string{"GET /v1/handoffs/" + id, "POST /v1/handoffs/" + id + "/return", file} {
			s.Want(other, route, "", "", http.StatusNotFound, "hand_off_not_found")
		}
	}
	s.Want(rig.Approver(1), "GET /v1/handoffs", "", "", http.StatusOK, "Call "+plantedEmail)
	s.Want(rig.Approver(1), file, "", "", http.StatusOK, "invoice.pdf")
	erase(t, s.Rig)
	s.Want(rig.Approver(1), "GET /v1/handoffs", "", "", http.StatusOK, `"handoffs":[]`)
	wantNone(t, "a store", stored(s.Rig), plantedEmail, "handed_off\":\"run")
}

func TestAnActionThatIsApprovedDuringAHandOffIsMadeInSilence(t *testing.T) {
	t.Parallel()
	files := rig.Support("[refund_payment]", "hand_off: true")
	files["support/policy.cedar"] = ""
	s, asked := sofa(t, rig.Config{Files: files})
	both := Call(handOff("Too soon.").Content[0], Use("keep_notes", "{}"))
	s.script(scripts{"b": {both, handOff("Alone.")}})
	if view := s.Run(inConversation("b")); view.HandOff == nil || view.HandOff.Summary != "Alone." {
		t.Fatalf("the run is %+v", view)
	}
	prompts := len(s.Model.Requests())
	s.Decide(s.shown(asked).Approval, run.Approve)
	s.WantEnd(s.Settle(asked.RunID), run.HandedOff, "")
	s.wantActions(asked.RunID, actions.Succeeded)
	if len(s.Model.Requests()) > prompts {
		t.Error("the model was asked")
	}
}

func TestAnAgentHandsOffAndRemembersOnlyIfItIsSetTo(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.script(scripts{"a": {handOff("No.")}, "b": {save("No.")}})
	for _, name := range []string{"a", "b"} {
		s.WantEnd(s.Run(inConversation(name)), run.FinalAnswer, "")
		s.wantTold(name, "unknown_tool")
	}
}
