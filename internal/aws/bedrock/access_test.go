package bedrock_test

import (
	"net/http"
	"strings"
	"testing"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	"interlock/internal/test/converse"
	"interlock/internal/test/testkit"
)

func TestWhatAnAccountLacksIsNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status              int
		code, message, want string
	}{
		{404, "FTUFormNotFilled", "", "final model_access_denied use-case form"},
		{404, "ResourceNotFoundException", "Model use case details have not been submitted for this account.", "final model_access_denied use-case form"},
		{403, "AccessDeniedException", "It is not authorized to perform the required AWS Marketplace actions (aws-marketplace:Subscribe)", "final model_access_denied subscription"},
		{403, "AccessDeniedException", "Model access is denied due to INVALID_PAYMENT_INSTRUMENT. Your AWS Marketplace subscription cannot be completed", "final model_access_denied payment"},
		{403, "MPAgreementBeingCreated", "", "unavailable model_unavailable subscription"},
		{403, "AccessDeniedException", "Your AWS Marketplace subscription for this model is still being processed.", "unavailable model_unavailable subscription"},
		{403, "AccessDeniedException", "on resource: arn:aws:bedrock:::foundation-model/m with an explicit deny in a service control policy", "final model_access_denied organization"},
		{429, "ThrottlingException", "Input text size (30 text units) exceeds the maximum allowed (25 text units)", "final context_window_exceeded long"},
		{429, "ThrottlingException", "Too many tokens, please wait before trying again.", "throttled model_throttled tokens"},
	} {
		server := converse.Start(t)
		server.Play(converse.Response{Status: c.status, ErrorType: c.code, Message: c.message})
		_, failure := bedrock.New(testkit.AWS(server.URL)).Converse(t.Context(), hello("m"))
		want := strings.SplitN(c.want, " ", 3)
		if string(failure.Kind) != want[0] || failure.Error.Code != want[1] || !strings.Contains(failure.Error.Message, want[2]) {
			t.Errorf("%s %s gave %s", c.code, c.message, testkit.Encode(t, failure))
		}
	}
}

func TestTextThatAGuardrailWillNeverTakeIsWithheldAtOnce(t *testing.T) {
	t.Parallel()
	server := converse.Start(t)
	server.Guard(func(string) (blocked, down bool) { return false, false })
	verdict, failure := bedrock.NewGuard(testkit.AWS(server.URL))(t.Context(), model.GuardrailRef{ID: "g", Version: "1"}, strings.Repeat("a ", 13_000))
	if failure != nil || !verdict.Blocked {
		t.Errorf("a %d gave %+v, %+v", http.StatusTooManyRequests, verdict, failure)
	}
}
