//go:build e2e

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"interlock/internal/domain/attachment"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

const shopOrigin = "https://shop.example.com"

// atChatURL reaches the function URL over plain HTTP, which is all that the emulator's front speaks.
func (d *deployment) atChatURL(token string) client.Client {
	return client.Client{URL: strings.Replace(d.stack.Outputs["ChatUrl"], "https:", "http:", 1), HTTP: d.http(token)}
}

// chat cannot show that text leaves Lambda as it is written, since the emulator holds a response until it is whole.
// That the reply comes in several pieces shows that it went through the drafts.
func (d *deployment) chat(t *testing.T) {
	customer, photo := d.atChatURL(d.issuer.token(t, "customer", "interlock")), testkit.Photo(40, 40)
	const conversation = "https://desk.example.com/t?id=1"
	const answer = "That is refunded, and this sentence is written slowly enough to be watched."
	d.script("From a browser", Call(Use("refund_payment", `{"payment_id":"pi_poster","amount_minor":100,"currency":"eur","reason":"torn"}`)), Say(answer).Streamed(1, func(string) Break {
		time.Sleep(100 * time.Millisecond)
		return ""
	}))
	created, err := customer.Create(t.Context(), "chat", run.Body{Agent: "careful", ConversationID: conversation, Input: "From a browser", Attachments: []attachment.Upload{photo}})
	testkit.Must(t, err)
	screen := rig.NewScreen(t)
	feed := &client.Feed{RunID: created.ID, Text: screen.See}
	waiting, err := customer.Follow(t.Context(), feed)
	testkit.Must(t, err)
	asked := waiting.WaitingFor[0]
	_, err = customer.Decide(t.Context(), asked.ID, views.Ballot{Choice: run.Approve, Digest: asked.Digest})
	testkit.Must(t, err)
	done, err := customer.Follow(t.Context(), feed)
	if shown, ever := screen.Shown(); err != nil || shown != answer || !strings.Contains(ever, "\n") || len(done.Effects) != 1 || !bytes.Equal(d.model.Last().Files()[0].Source.Bytes, photo.Data) {
		t.Fatalf("the run is %+v (error %v), and the screen has shown:\n%s", done, err, ever)
	}
	for _, at := range []client.Client{customer, d.as("customer")} {
		transcript, err := at.Routes().FindConversation(t.Context(), api.ConversationSearch{ID: conversation})
		if err != nil || len(transcript.Messages) != 2 {
			t.Fatalf("at %s, the transcript is %+v (error %v)", at.URL, transcript, err)
		}
	}
	file, err := d.as("customer").Routes().GetAttachment(t.Context(), api.AttachmentQuery{ID: created.ID, SHA256: photo.File("").SHA256})
	if err != nil || !bytes.Equal(file.Data, photo.Data) || d.storedFiles(t) != 1 {
		t.Errorf("the attachment is %+v (error %v)", file, err)
	}
	d.chatGuards(t)
}

func (d *deployment) chatGuards(t *testing.T) {
	for _, token := range []string{"", d.issuer.token(t, "customer", "another-api"), d.issuer.token(t, "customer", "interlock") + "A"} {
		posing := d.atChatURL(token)
		posing.Actor = rig.Customer()
		if caller, err := posing.Caller(t.Context()); !fault.Is(err, fault.CodeUnauthenticated) {
			t.Errorf("ChatUrl let in %+v (error %v)", caller, err)
		}
	}
	operator := d.atChatURL(d.issuer.token(t, "interlock-operator", "interlock"))
	if _, err := operator.Routes().ListPauses(t.Context(), api.None{}); !fault.Is(err, "route_not_found") {
		t.Errorf("an operator's route at ChatUrl gave %v", err)
	}
	send := func(as client.Client, method, origin, body string) (http.Header, string) {
		request, err := http.NewRequestWithContext(t.Context(), method, as.URL+"agui/support", strings.NewReader(body))
		testkit.Must(t, err)
		request.Header = http.Header{"Origin": {origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization,content-type"}}
		response, err := as.HTTP.Do(request)
		testkit.Must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		testkit.Must(t, err)
		return response.Header, string(text)
	}
	for origin, want := range map[string]string{shopOrigin: shopOrigin, "https://other.example.com": ""} {
		if header, _ := send(d.atChatURL(""), http.MethodOptions, origin, ""); header.Get("Access-Control-Allow-Origin") != want {
			t.Errorf("a preflight from %s got %v", origin, header)
		}
	}
	const hello = `{"threadId":"t","runId":"r","messages":[{"id":"1","role":"user","content":"Hello"}]}`
	if _, events := send(d.atChatURL(d.issuer.token(t, "customer", "interlock")), http.MethodPost, shopOrigin, hello); !strings.Contains(events, "RUN_FINISHED") {
		t.Errorf("AG-UI gave %s", events)
	}
}

func (d *deployment) storedFiles(t *testing.T) int {
	listed, err := s3.NewFromConfig(testkit.AWS(d.url)).ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: new(d.resources["AttachmentsBucket"])})
	testkit.Must(t, err)
	return len(listed.Contents)
}
