//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	page "interlock/examples/chat"
	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/test/clone"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

// shopWindow is interlock dev with the concierge, on a scripted Converse server and a sandboxed Stripe.
type shopWindow struct {
	clone.Clone
	model *Server
	url   string
	// elsewhere serves a copy of the chat page, and is the one origin that is allowed.
	elsewhere string
}

func TestChat(t *testing.T) {
	t.Parallel()
	w := &shopWindow{Clone: withPeers(t), model: Start(t)}
	w.elsewhere = serve(t, w)
	server, err := demo.StartServer(t.Context(), strings.TrimSpace(w.Run("command -v interlock", 0)), append(w.Env, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+w.model.URL),
		w.Root, "--model", "bedrock", "--allow-origin", w.elsewhere)
	testkit.Must(t, err)
	defer server.Kill()
	w.url = server.URL
	t.Run("a customer's conversation in a browser", w.customer)
	t.Run("a copy of the page on another origin", w.copied)
	t.Run("the stock AG-UI client", w.stockClient)
}

func (w *shopWindow) ServeHTTP(response http.ResponseWriter, r *http.Request) {
	agent := page.Agent{Name: "concierge", Headers: map[string]string{api.ActorHeader: api.Naming(demo.Customer())}}
	page.Handler(page.Settings{API: w.url, Agents: []page.Agent{agent}}).ServeHTTP(response, r)
}

func (w *shopWindow) wantRefunded(t *testing.T, amounts ...int64) {
	t.Helper()
	var got []int64
	for _, refund := range testkit.Lines[sandbox.Refund](t, w.Path(".interlock/sandbox-refunds.jsonl")) {
		got = append(got, refund.Amount)
	}
	if !slices.Equal(got, amounts) {
		t.Fatalf("the sandbox has refunded %v, want %v", got, amounts)
	}
}

// say types a message, and sends it by the keyboard.
func (b browser) say(text string) {
	testkit.Must(b, chromedp.Do(b.tab, chromedp.SendKeys(chromedp.CSS("#text"), text+"\r")))
}

func (b browser) await(fragment string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(b.text(), fragment); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("no %q in: %s", fragment, b.text())
		}
	}
}

func (b browser) press(button string) { testkit.Must(b, chromedp.Do(b.tab, click(button+":enabled"))) }

// shootBoth saves the window at two sizes, and requires that nothing is wider than a phone.
func (b browser) shootBoth(name string) {
	b.shoot(name)
	testkit.Must(b, chromedp.Do(b.tab, chromedp.EmulateViewport(375, 700)))
	b.shoot(name + "-phone")
	wide, err := chromedp.Run(b.tab, chromedp.Evaluate[int](`[...document.body.querySelectorAll("*")].filter(e => e.getBoundingClientRect().right > 375.5).length`))
	testkit.Must(b, cmp.Or(err, chromedp.Do(b.tab, chromedp.EmulateViewport(1180, 760))))
	if wide > 0 {
		b.Errorf("in %s, %d elements are wider than a phone", name, wide)
	}
}

// stopAt has a model wait, once it has written some words, until the test lets it go on.
func stopAt(t *testing.T, words string) (before func(string) Break, goOn func()) {
	released := make(chan struct{})
	return func(sent string) Break {
		if strings.HasSuffix(sent, words) {
			select {
			case <-released:
			case <-t.Context().Done():
			}
		}
		return ""
	}, func() { close(released) }
}

func (w *shopWindow) customer(t *testing.T) {
	b, photo := startBrowser(t), filepath.Join(t.TempDir(), "receipt.png")
	testkit.Must(t, os.WriteFile(photo, testkit.Photo(220, 150).Data, 0o600))
	b.open(w.url + "/chat/")
	b.await("sandboxes")

	const first, rest = "Thank you for the photo. That is the receipt for your enamel mug,", " which cost £12.00. Would you like a refund?"
	midway, goOn := stopAt(t, "mug,")
	w.model.Play(Say(first+rest).Streamed(1, midway))
	testkit.Must(t, chromedp.Do(b.tab, chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{photo})))
	b.say("My mug arrived broken.")
	b.await(first)
	b.shootBoth("chat-streaming")
	b.load(http.StatusOK, chromedp.Reload())
	b.await(first)
	b.want("My mug arrived broken.")
	goOn()
	b.await(first + rest)
	testkit.Eventually(t, "the stored reply took the draft's place", func() bool { return b.count(".draft") == 0 && b.count("img[src^=data]") == 1 })
	if strings.Count(b.text(), "Thank you") != 1 || len(w.model.Requests()) != 1 || len(w.model.Last().Files()) != 1 {
		t.Fatalf("after %d requests to the model, the page has: %s", len(w.model.Requests()), b.text())
	}

	w.model.Play(Call(Text("One moment."), rig.Refund("pi_mug", 1200)), Say("I have refunded £12.00 for the mug."))
	b.say("Yes, please.")
	b.await("Nothing is done until you confirm it.")
	w.With(t).Run("test -e .interlock/sandbox-refunds.jsonl", 1)
	testkit.Must(t, chromedp.Do(b.tab, chromedp.WaitVisible(chromedp.CSS(".confirm:enabled"))))
	b.shootBoth("chat-confirmation")
	b.press(".confirm")
	b.await("12.00 GBP on pi_mug was done")
	w.wantRefunded(t, 1200)

	w.model.Play(Call(rig.Refund("pi_chair", 24000)))
	b.say("Refund the chair too.")
	b.await("240.00 GBP on pi_chair is waiting for a person's approval")
	b.press(".withdraw")
	b.await("240.00 GBP on pi_chair was withdrawn")

	const markup = `<img class=planted src=x onerror=alert(1)> **bold** [a link](http://127.0.0.1:1)`
	w.model.Play(Call(rig.Refund("pi_chair", 8000)), Say(markup), Say("A colleague has approved it, and £80.00 is on its way."))
	b.say("Make it £80 for the chair's broken arm.")
	b.await("80.00 GBP on pi_chair is waiting")
	b.say("Thanks!")
	b.await(`<img class=planted src=x onerror=alert(1)> **bold** [a link] (http[:]//127[.]0[.]0[.]1[:]1)`)
	b.shootBoth("chat-waiting")
	w.approveInConsole(t, b)
	b.await("£80.00 is on its way. refund_payment of 80.00 GBP on pi_chair was done.")
	w.wantRefunded(t, 1200, 8000)
	if text := b.text(); b.count(".planted, main a") > 0 || strings.Contains(text, "is waiting") || strings.Index(text, "Thanks!") > strings.Index(text, "on its way") {
		t.Errorf("the page has: %s", text)
	}

	w.model.Play(Call(Use("hand_off_conversation", `{"summary":"They ask for a person."}`)))
	b.say("Can I talk to someone?")
	b.await("The agent is silent")
	b.shootBoth("chat-handed-off")
	w.With(t).Run(`interlock handoffs return "$(interlock handoffs list | cut -d' ' -f1)"`, 0)
	testkit.Eventually(t, "the page saw it handed back", func() bool { return !strings.Contains(b.text(), "The agent is silent") })
}

func (w *shopWindow) approveInConsole(t *testing.T, b browser) {
	var closeTab func()
	b.tab, closeTab = chromedp.NewContext(b.tab)
	defer closeTab()
	b.open(w.url + "/console/approvals")
	b.want("80.00", "Thanks!", "receipt.png")
	if width, err := chromedp.Run(b.tab, chromedp.Evaluate[int](`document.querySelector(".files img").naturalWidth`)); width != 220 {
		t.Errorf("the approver is shown a photo %d wide (error %v)", width, err)
	}
	b.shoot("approvals-attachment")
	b.follow("[value=approve]")
}

func (w *shopWindow) copied(t *testing.T) {
	b := startBrowser(t)
	b.open(serve(t, w))
	b.await("cannot be reached")
	midway, goOn := stopAt(t, "Hello from")
	w.model.Play(Say("Hello from afar.").Streamed(1, midway))
	b.open(w.elsewhere)
	b.await("concierge")
	b.say("Hello")
	b.await("Hello from")
	goOn()
	b.await("Hello from afar.")
}

func (w *shopWindow) stockClient(t *testing.T) {
	slowly := func(sent string) Break {
		time.Sleep(20 * time.Millisecond)
		return map[bool]Break{true: Hangup}[sent == "This is lost, and more"]
	}
	w.model.Play(Say("This is lost, and more").Streamed(1, slowly), Say("Hello there.").Streamed(1, slowly), Call(rig.Refund("pi_kettle", 500)), Say("It is refunded."))
	headers := testkit.Encode(t, map[string]string{api.ActorHeader: api.Naming(demo.Customer())})
	output := w.With(t).Run(fmt.Sprintf(`node --no-warnings --experimental-strip-types "$PEERS/agui.ts" %s/agui/concierge '%s' Hello 'Refund £5 of the kettle'`, w.url, headers), 0)
	for _, fragment := range []string{
		`delta "T`, "interrupt ", "5.00", "actions succeeded\n", "messages user: Hello | assistant: Hello there. | user: Refund £5 of the kettle | assistant: It is refunded.\n",
	} {
		if !strings.Contains(output, fragment) || strings.Contains(w.model.Last().Prose(), "promised") {
			t.Fatalf("no %q in:\n%s", fragment, output)
		}
	}
	w.wantRefunded(t, 1200, 8000, 500)
}
