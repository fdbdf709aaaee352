package toolhost_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/internal/local/project"
	"interlock/internal/local/toolhost"
	"interlock/internal/test/testkit"
)

func TestAFunctionGetsOnlyItsOwnSecrets(t *testing.T) {
	t.Parallel()
	tools, err := project.Project{Root: testkit.InCheckout(t, "")}.Tools()
	testkit.Must(t, err)
	scenarios, err := project.Project{Root: testkit.InCheckout(t, "")}.Scenarios(tools)
	testkit.Must(t, err)
	env := []string{"HOME=real", "STRIPE_API_KEY=real", "GITHUB_TOKEN=real", "SLACK_BOT_TOKEN=real", "AWS_PROFILE=real", "AWS_ENDPOINT_URL_S3=real"}
	for want, got := range map[string][]string{
		"HOME=real GITHUB_TOKEN=real AWS_PROFILE=real AWS_ENDPOINT_URL_S3=real":   toolhost.RealEnv(env, tools, "tool-ticket"),
		"HOME=real STRIPE_API_KEY=real AWS_PROFILE=real AWS_ENDPOINT_URL_S3=real": toolhost.RealEnv(env, tools, "tool-refund"),
		"HOME=real": toolhost.SandboxEnv(env, tools, scenarios["tool-ticket"], "http://127.0.0.1:1"),
	} {
		if got := strings.Join(slices.DeleteFunc(got, func(setting string) bool { return !strings.HasSuffix(setting, "=real") }), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
