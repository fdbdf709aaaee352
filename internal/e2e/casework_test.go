//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sesv2"

	"interlock/functions/api/routes"
	"interlock/internal/testkit"
	. "interlock/internal/testkit/converse"
	"interlock/shared/run"
)

// TestCaseworkOnMoto puts the email and publish bootstraps to an SES and an S3 that are not our own, and a compensation through the API.
func TestCaseworkOnMoto(t *testing.T) {
	d := deploy(t, nil)
	objects := s3.NewFromConfig(testkit.AWS(d.moto.url))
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
	_, err := sesv2.NewFromConfig(testkit.AWS(d.moto.url)).CreateEmailIdentity(t.Context(), &sesv2.CreateEmailIdentityInput{EmailIdentity: new(d.values["EmailFrom"])})
	testkit.Must(t, err)

	approveAll := func() {
		for _, approval := range testkit.Decode[struct{ Approvals []run.Approval }](t, d.api("approver", "GET", "/v1/approvals", "")).Approvals {
			d.api("approver", "POST", "/v1/approvals/"+approval.ID+"/decision", fmt.Sprintf(`{"decision":"approve","digest":%q}`, approval.Digest))
		}
	}
	d.model.Follow(
		Call(Use("publish_case_packet", `{"case_id":"c","artifact_version":1}`)), Call(Use("publish_case_packet", `{"case_id":"c","artifact_version":2}`)),
		Call(Use("send_email", `{"to":"a@example.com","reference":"c","subject":"Ça va","body":"Text"}`), Use("create_ticket", `{"repository":"example/support","reference":"c","title":"t","body":"b"}`)))
	view := testkit.Decode[run.View](t, d.api("caseworker", "POST", "/v1/runs", `{"agent":"casework","input":"Publish, and tell a@example.com"}`))
	for range 3 {
		approveAll()
		view = d.workFor("caseworker", view.ID)
	}
	current, err := objects.GetObject(t.Context(), &s3.GetObjectInput{Bucket: new("packets"), Key: new("shop/c/current.json")})
	testkit.Must(t, err)
	pointer, err := io.ReadAll(current.Body)
	if err != nil || len(view.Effects) != 4 || !strings.Contains(string(pointer), `"artifact_version":2,"supersedes":1`) {
		t.Fatalf("current.json is %s, the run is %+v, and the model was told %q", pointer, view, d.model.Last().Results())
	}
	// Only SES's first API counts what was sent. moto picks the service by the credential's scope.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, d.moto.url+"/?Action=GetSendQuota&Version=2010-12-01", nil)
	testkit.Must(t, err)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20270101/us-east-1/ses/aws4_request")
	quota, err := http.DefaultClient.Do(request)
	testkit.Must(t, err)
	defer quota.Body.Close()
	if text, _ := io.ReadAll(quota.Body); !strings.Contains(string(text), "<SentLast24Hours>1") {
		t.Errorf("SES has %s", text)
	}

	d.api("interlock-operator", "POST", "/v1/effects/"+view.Effects[3].ID+"/compensate", `{"reason":"In error."}`)
	for range 2 {
		approveAll()
		d.workFor("caseworker", view.ID)
	}
	listed := testkit.Decode[routes.EffectPage](t, d.api("interlock-operator", "GET", "/v1/effects", "")).Effects
	calls := testkit.Decode[routes.AuditPage](t, d.api("interlock-operator", "GET", "/v1/audit", "")).Calls
	if got := fmt.Sprint(d.gitHub.Effects()); got != "[opened an issue #6 is closed]" || len(listed) != 5 || len(calls) != 5 {
		t.Errorf("the sandbox has %s, the effects are %+v, and the audit is %+v", got, listed, calls)
	}
	d.awaitExecutions()
}
