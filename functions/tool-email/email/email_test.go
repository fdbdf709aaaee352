package email_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/functions/tool-email/email"
	"interlock/functions/tool-email/sandbox"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/tool"
)

func deploy(t *testing.T, settings ...string) *rig.Function {
	return rig.NewFunction(t, email.Tools, sandbox.Open, "[send_email]",
		append([]string{"EMAIL_FROM=shop@example.com", "EMAIL_RECIPIENTS=shop=@Example.com, shop=one@example.org, bank=@example.net"}, settings...)...)
}

func mail(t *testing.T, to, subject, body string) string {
	return testkit.Encode(t, map[string]string{"to": to, "reference": "case-1", "subject": subject, "body": body})
}

// wantWaitedOut requires that a run was held by a cause until its age limit, and knows that it sent nothing.
func wantWaitedOut(t *testing.T, view run.View, cause string) {
	t.Helper()
	if view.Reason != run.TimeLimit || !strings.Contains(view.Error.Message, cause) || view.Actions[0].Status != actions.Expired {
		t.Fatalf("the run ended as %s (%v), with the actions %+v", view.Reason, view.Error, view.Actions)
	}
}

func TestALostResponseIsNeverResent(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	f.LoseResponses()
	view := f.Ask("send_email", mail(t, "a@example.com", "Hello", "Text"))
	f.WantEnd(view, run.NeedsHuman, "outcome_unknown")
	f.Intercept(nil)
	for range 3 {
		f.Sweep(40 * 24 * time.Hour)
		f.Settle(view.ID)
		wantWaitedOut(t, f.Ask("send_email", mail(t, "A@example.com", "Hello again", "Other text")), "resource_busy")
	}
	if writes := f.Writes(); len(writes) != 1 || !strings.Contains(writes[0], `"Value":"`+view.Effects[0].Key+`-0"`) {
		t.Fatalf("SES was sent %q", writes)
	}
}

func TestOnlyTheTenantsRecipients(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	for to, want := range map[string]string{
		"a@EXAMPLE.com": "SUCCEEDED", "one@example.org": "SUCCEEDED",
		"two@example.org": "recipient_not_allowed", "a@example.net": "recipient_not_allowed", "a@sub.example.com": "recipient_not_allowed",
		"a@example.com.evil.test": "recipient_not_allowed", "a@notexample.com": "recipient_not_allowed",
		"a@evil.test,b@example.com": "invalid_arguments", "a%evil.test@example.com": "invalid_arguments", "B <b@example.com>": "invalid_arguments",
		"b@example.com\n": "invalid_arguments", `"a@evil.test"@example.com`: "invalid_arguments",
	} {
		f.Ask("send_email", mail(t, to, "Hello", "Text"))
		f.WantResults(want)
	}
	if len(f.Writes()) != 2 {
		t.Errorf("SES was sent %q", f.Writes())
	}
	f = deploy(t, "EMAIL_RECIPIENTS=")
	f.Ask("send_email", mail(t, "a@example.com", "Hello", "Text"))
	f.WantResults("EMAIL_RECIPIENTS is not set")
}

func TestMissingCredentialsLeaveNothingUncertain(t *testing.T) {
	t.Parallel()
	f := rig.NewFunction(t, func(env tool.Env) []tool.Tool {
		env.AWS.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return aws.Credentials{}, errors.New("none") })
		return email.Tools(env)
	}, sandbox.Open, "[send_email]", "EMAIL_FROM=shop@example.com", "EMAIL_RECIPIENTS=shop=@example.com")
	wantWaitedOut(t, f.Ask("send_email", mail(t, "a@example.com", "Hello", "Text")), "credentials_unavailable")
}

func TestModelTextStaysText(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	for _, subject := range []string{"Hi\r\nBcc: x@evil.test", "Hi\u2028there", "=?UTF-8?B?UGF5?=", "gpj\u202eexe"} {
		f.Ask("send_email", mail(t, "a@example.com", subject, "Text"))
		f.WantResults("not_plain_text")
	}
	const body = "<a href=x>£5</a>\r\n\r\n--boundary\r\nContent-Type: text/html\r\n.\r\n"
	f.Ask("send_email", mail(t, "a@example.com", "Ça va", body))
	f.WantEffects("sent to [a@example.com]")
	type text struct{ Charset, Data string }
	content := testkit.Decode[struct {
		Content struct {
			Simple struct {
				Subject text
				Body    map[string]text
			}
		}
	}](t, []byte(f.Writes()[0])).Content.Simple
	if content.Subject != (text{"UTF-8", "Ça va"}) || len(content.Body) != 1 || content.Body["Text"] != (text{"UTF-8", body}) {
		t.Errorf("SES was sent %s", f.Writes()[0])
	}
}

func TestWhatSESAnswers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status   int
		code     string
		requests int
		reason   run.Reason
	}{
		{400, "MessageRejected", 1, run.FinalAnswer}, {403, "AccessDeniedException", 1, run.FinalAnswer},
		{429, "TooManyRequestsException", 11, run.FinalAnswer}, {400, "LimitExceededException", 11, run.FinalAnswer}, {500, "InternalFailure", 1, run.NeedsHuman},
	} {
		f := deploy(t)
		refused := 0
		f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			refused++
			if refused > 10 {
				return false
			}
			w.Header().Set("X-Amzn-Errortype", c.code)
			http.Error(w, `{"message":"a@example.com"}`, c.status)
			return true
		})
		if view := f.Ask("send_email", mail(t, "a@example.com", "Hello", "Text")); view.Reason != c.reason || len(f.Writes()) != c.requests {
			t.Errorf("%+v: the run ended as %s after %d requests", c, view.Reason, len(f.Writes()))
		}
	}
}
