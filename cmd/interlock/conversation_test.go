package main

import (
	"bytes"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
	"interlock/shared/client/api"
)

func refundsIn(t *testing.T, dir string) []sandbox.Refund {
	return testkit.Lines[sandbox.Refund](t, filepath.Join(dir, ".interlock", "sandbox-refunds.jsonl"))
}

func TestAfterAKillInMidStreamTheClientShowsTheStoredReply(t *testing.T) {
	t.Parallel()
	dir, model, screen := t.TempDir(), Start(t), rig.NewScreen(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	testkit.Must(t, free.Close())
	start := func() *demo.Server { // On one address, so that the client finds it again by itself.
		server, err := demo.StartServer(t.Context(), executable(t), testkit.Env(asCLI, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+model.URL), dir, "--model", "bedrock", "--listen", free.Addr().String())
		testkit.Must(t, err)
		t.Cleanup(server.Kill)
		return server
	}
	var answered atomic.Bool
	model.Respond(func(request Request) Response {
		switch {
		case request.Step() == 0:
			return Call(rig.Refund("pi_kettle", 1000))
		case answered.Swap(true):
			return Say("Ten pounds are on their way back.").Streamed(1, screen.At("Ten", "Ten", ""))
		default:
			return Say("I have refunded ten pounds.").Streamed(1, screen.At("refunded t", "never", ""))
		}
	})
	server := start()
	customer := client.Client{URL: server.URL, Actor: demo.Customer()}
	created, err := customer.Create(t.Context(), "k", run.Body{Agent: "support", Input: "Refund the kettle"})
	testkit.Must(t, err)
	var view run.View
	var following sync.WaitGroup
	following.Go(func() { view, err = customer.Follow(t.Context(), &client.Feed{RunID: created.ID, Text: screen.See}) })
	screen.Await("I have refunded")
	server.Kill()
	start()
	following.Wait()
	if shown, _ := screen.Shown(); err != nil || shown != view.Reply() || !strings.HasPrefix(shown, "Ten") || len(refundsIn(t, dir)) != 1 {
		t.Errorf("the client shows %q of %q (error %v), and the refunds are %+v", shown, view.Reply(), err, refundsIn(t, dir))
	}
}

func TestChatStreamsAndTakesBack(t *testing.T) {
	t.Parallel()
	model, printed := Start(t), make(chan struct{})
	model.Play(Say("First line.\nUnfinished").Streamed(1, func(sent string) Break {
		if sent != "First line.\nUn" {
			return ""
		}
		<-printed
		return Hangup
	}), Say("Second \x1b[2Jtry."))
	p := talk(t, t.TempDir(), []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + model.URL}, "chat", "support", "--model", "bedrock", "-q").say("Hello\n")
	p.until("First line.")
	close(printed)
	p.until("taken back")
	p.until(`Second \u001b[2Jtry.`)
	if next := p.until(""); strings.Contains(next, "Second") {
		t.Errorf("the reply was printed again: %s", next)
	}
	testkit.Must(t, p.stdin.Close())
	testkit.Must(t, p.Wait())
}

func TestChatConfirmsRemembersAndHandsOff(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := talk(t, dir, nil, "chat", "concierge", "-q", "--conversation", "c")
	for _, turn := range [][2]string{
		{"Refund the kettle", "45.00"}, {"no", "action: rejected"}, {"Refund 3 of the kettle", "Type yes"}, {"Never mind", "action: withdrawn"},
		{"Refund the mug", "12.00"}, {"Remember that I like teal.", "Type yes"}, {"YES", "action: succeeded"}, {"yes", "Ask me to refund"},
	} {
		p.say(turn[0] + "\n").until(turn[1])
	}
	id := regexp.MustCompile(`run_\w+`).FindString(p.say("Get me a person\n").until("handoffs return"))
	p.say("Hello?\n").until("the agent is silent")
	interlock(t, dir, []string{"handoffs", "list"}, 0, id)
	interlock(t, dir, []string{"handoffs", "show", id}, 0, "asked for a person", "succeeded", "Hello?")
	interlock(t, dir, []string{"handoffs", "return", id}, 0, "will answer")
	p.say("Hello\n").until("final_answer")
	testkit.Must(t, p.stdin.Close())
	testkit.Must(t, p.Wait())
	interlock(t, dir, []string{"run", "concierge", "What do you remember?"}, 0, "I like teal")
	if refunds := refundsIn(t, dir); len(refunds) != 1 || refunds[0].Amount != 1200 {
		t.Errorf("the sandbox has %+v", refunds)
	}
}

func TestAnAttachmentIsSentSavedExportedAndErased(t *testing.T) {
	t.Parallel()
	dir, pdf := t.TempDir(), testkit.PDF(strings.Repeat("too large for a page of the export ", 70_000))
	for name, data := range map[string][]byte{"a, b.pdf": pdf.Data, "notes.png": []byte("text"), "huge.pdf": make([]byte, attachment.MaxPDFBytes+1)} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	interlock(t, dir, []string{"run", "support", "Hello", "--attach", "notes.png"}, 1, "notes.png", "text/plain")
	interlock(t, dir, []string{"run", "support", "Hello", "--attach", "huge.pdf"}, 1, "too large")
	waiting := testkit.Decode[run.View](t, interlock(t, dir, []string{"run", "support", "Refund the chair", "--attach", "a, b.pdf", "--json"}, 4))
	interlock(t, dir, []string{"approvals", "show", waiting.WaitingFor[0].ID, "--save", "saved"}, 0, `attached   "a, b.pdf"`)
	saved := testkit.Read(t, filepath.Join(dir, "saved", pdf.File("").SHA256[:12]+".pdf"))
	exported := testkit.Decode[api.SubjectPage[api.ExportedRun]](t, interlock(t, dir, []string{"subject", "export", "customer-1", "--tenant", "shop"}, 0))
	if !bytes.Equal(saved, pdf.Data) || !bytes.Equal(exported.Runs[0].Attachments[0].Data, pdf.Data) {
		t.Error("the file has changed")
	}
	interlock(t, dir, []string{"subject", "erase", "customer-1", "--tenant", "shop"}, 0, "Erased 1")
	if left, err := os.ReadDir(filepath.Join(dir, ".interlock", "attachments")); err != nil || len(left) > 0 {
		t.Errorf("%v are left (error %v)", left, err)
	}
}
