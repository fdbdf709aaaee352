package doctor

import (
	"strings"
	"testing"
	"testing/fstest"

	"interlock/functions/approve/slackapp"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
)

func TestTheCheckAsksForTheScopeThatGridNeeds(t *testing.T) {
	t.Parallel()
	slack := slackapi.Start(t)
	settings, err := slackapp.Load(fstest.MapFS{"slack.yaml": {Data: []byte(slackapi.Settings)}})
	testkit.Must(t, err)
	api := slackapp.Credentials{BotToken: slackapi.BotToken}.Client(slack.URL)
	slack.Inject("users.info", "missing_scope")
	testkit.Must(t, checkSlackApp(t.Context(), api, settings))
	slack.Enrol("U0ONE", slackapi.Organisation)
	if err := checkSlackApp(t.Context(), api, settings); err == nil || !strings.Contains(err.Error(), "users:read") {
		t.Errorf("got %v", err)
	}
	testkit.Must(t, checkSlackApp(t.Context(), api, settings))
}
