//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sesv2"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
)

// casework puts the email and publish bootstraps to an SES and an S3 that are not our own, and a compensation through the API.
func (d *deployment) casework(t *testing.T) {
	objects := s3.NewFromConfig(testkit.AWS(d.url))
	for _, bucket := range []string{"cases", "packets"} {
		_, err := objects.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket})
		testkit.Must(t, err)
	}
	const version = `{"artifact_version": %d, "author": "author-1", "evidence_checks": [{"name": "sources", "result": "passed"}]}`
	for key, text := range map[string]string{
		"case.json": fmt.Sprintf(`{"status": "awaiting_approval", "versions": [`+version+","+version+"]}", 1, 2), "packets/1": "One.", "packets/2": "Two.",
	} {
		_, err := objects.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new("cases"), Key: new("shop/c/" + key), Body: strings.NewReader(text)})
		testkit.Must(t, err)
	}
	_, err := sesv2.NewFromConfig(testkit.AWS(d.url)).CreateEmailIdentity(t.Context(), &sesv2.CreateEmailIdentityInput{EmailIdentity: new(d.stack.Parameters["EmailFrom"])})
	testkit.Must(t, err)

	// approve answers what a run asks until it has ended.
	approve := func(ended func() bool) {
		testkit.Eventually(t, "the run ended", func() bool {
			cases, err := d.as("approver").Approvals(t.Context())
			for _, c := range cases {
				if c.Agent == "casework" {
					_, err = d.as("approver").Decide(t.Context(), c.ID, views.Ballot{Choice: run.Approve, Digest: c.Digest})
				}
			}
			testkit.Must(t, err)
			return ended()
		})
	}
	id := ask(t, d.as("caseworker"), "casework", d.script("Publish, and tell",
		Call(Use("publish_case_packet", `{"case_id":"c","artifact_version":1}`)), Call(Use("publish_case_packet", `{"case_id":"c","artifact_version":2}`)),
		Call(Use("send_email", `{"to":"a@example.com","reference":"c","subject":"Ça va","body":"Text"}`), Use("create_ticket", `{"repository":"example/support","reference":"c","title":"t","body":"b"}`)),
	)+" a@example.com")
	var view run.View
	approve(func() bool {
		view, err = d.as("caseworker").Get(t.Context(), id)
		return err != nil || view.Status == run.Done
	})
	if len(view.Effects) != 4 {
		t.Fatalf("the run is %s, and the model was told %q", testkit.Encode(t, view), d.model.Last().Prose())
	}
	current, err := objects.GetObject(t.Context(), &s3.GetObjectInput{Bucket: new("packets"), Key: new("shop/c/current.json")})
	testkit.Must(t, err)
	if pointer, _ := io.ReadAll(current.Body); !strings.Contains(string(pointer), `"artifact_version":2,"supersedes":1`) {
		t.Errorf("current.json is %s", pointer)
	}
	if sent := len(slices.DeleteFunc(d.seen(), func(c awsCall) bool { return c.service != "ses" })); sent != 1 {
		t.Errorf("SES was sent %d requests", sent)
	}

	_, err = d.as(actor.OperatorRole).Compensate(t.Context(), view.Effects[3].ID, "k", "In error.")
	testkit.Must(t, err)
	approve(func() bool { return len(d.gitHub.Effects()) > 1 })
	if got := fmt.Sprint(d.gitHub.Effects()); got != "[opened an issue #6 is closed]" {
		t.Errorf("the sandbox has %s", got)
	}
}
