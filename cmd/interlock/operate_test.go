package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/test/collector"
	. "interlock/internal/test/converse"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

func TestRunsAreFoundAndTraced(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	refunded := testkit.Decode[run.View](t, interlock(t, dir, []string{"run", "support", "Refund my mug", "--json"}, 0))
	interlock(t, dir, []string{"run", "support", "Refund the chair"}, 4)

	listed := testkit.Decode[api.ActivityPage](t, interlock(t, dir, strings.Fields("runs list --reason final_answer --tool refund_payment --since 1h --json"), 0))
	if len(listed.Runs) != 1 || listed.Runs[0].ID != refunded.ID {
		t.Errorf("the list is %+v", listed)
	}
	interlock(t, dir, strings.Fields("runs list --limit 1"), 0, "waiting", "raise --limit")
	interlock(t, dir, []string{"trace", refunded.ID}, 0, "invoke_agent support", "├─ execute_tool refund_payment", "│  └─ execute", "SUCCEEDED", "└─ chat")
	interlock(t, dir, []string{"trace", "run_none"}, 1, "run_not_found")
	interlock(t, dir, []string{"runs", "list", "--actor", `{"id":"u","tenant":"shop"}`}, 5, "not_an_operator")
	interlock(t, dir, strings.Fields("runs list --server http://127.0.0.1:1"), 6)
	interlock(t, dir, strings.Fields("dlq list"), 2, "--stack")
}

func TestDevHasAConsoleAndCanSendSpans(t *testing.T) {
	t.Parallel()
	dir, traces := t.TempDir(), collector.Start(t)
	server, err := demo.StartServer(t.Context(), executable(t), testkit.Env(asCLI, "OTEL_EXPORTER_OTLP_ENDPOINT="+traces.URL), dir)
	testkit.Must(t, err)
	defer server.Kill()
	view := testkit.Decode[run.View](t, interlock(t, dir, []string{"run", "support", "Refund my mug", "--json", "--server", server.URL}, 0))

	command := exec.CommandContext(t.Context(), executable(t), "console")
	command.Dir, command.Env = dir, testkit.Env(asCLI)
	stdout, err := command.StdoutPipe()
	testkit.Must(t, errors.Join(err, command.Start()))
	t.Cleanup(func() { _ = command.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	testkit.Must(t, err)
	private := regexp.MustCompile(`(http://[\d.:]+)/\w+/`).FindStringSubmatch(line)

	for url, shown := range map[string]bool{server.URL: true, private[0]: true, private[1]: false, private[1] + "/runs": false} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		testkit.Must(t, err)
		response, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		page, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || bytes.Contains(page, []byte(view.ID)) != shown {
			t.Errorf("%s answered %s: %s", url, response.Status, page)
		}
	}
	for !slices.Contains(traces.Names(view.ID), "invoke_agent support") {
		time.Sleep(20 * time.Millisecond)
	}
}

func TestDoctorSaysHowToMendEachFault(t *testing.T) {
	t.Parallel()
	dir, model, slack := t.TempDir(), Start(t), slackapi.Start(t)
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<R><GetCallerIdentityResult><UserId>AIDATESTUSER1</UserId></GetCallerIdentityResult></R>")
	}))
	defer sts.Close()
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "agents"), shoprig.Agents(t, map[string]string{"slack.yaml": slackapi.Settings})))
	doctor := func(change string, code int, fragments ...string) {
		t.Helper()
		env := []string{
			"AWS_ENDPOINT_URL_STS=" + sts.URL, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + model.URL, "AWS_MAX_ATTEMPTS=1", "STRIPE_API_KEY=" + sandbox.Key,
			"SLACK_API_BASE=" + slack.URL, "SLACK_BOT_TOKEN=" + slackapi.BotToken, "SLACK_SIGNING_SECRET=" + slackapi.SigningSecret, change,
		}
		if out := interlockWith(t, dir, env, []string{"doctor", "--agents", "agents"}, code, fragments...); regexp.MustCompile(`xoxb-|sk_test`).Match(out) {
			t.Errorf("a secret is in:\n%s", out)
		}
	}
	doctor("NOTHING=", 0, "ok      credentials", "ok      model", "ok      secret of refund_payment", "off     secret of create_ticket", "ok      Slack")
	doctor("AWS_ENDPOINT_URL_STS=http://127.0.0.1:1", 1, "failed  credentials", "aws sso login")
	doctor("SLACK_SIGNING_SECRET=", 1, "failed  Slack", "Set SLACK_BOT_TOKEN")
	doctor("SLACK_BOT_TOKEN=xoxb-revoked", 1, "failed  Slack", "invalid_auth")
	slack.Inject("conversations.history", "not_in_channel")
	doctor("NOTHING=", 1, "failed  Slack", "not_in_channel")
	model.Play(Fail(http.StatusForbidden, "AccessDeniedException"))
	doctor("NOTHING=", 1, "failed  model", "Bedrock console")
	model.Play(Fail(http.StatusNotFound, "ResourceNotFoundException"))
	doctor("NOTHING=", 1, "failed  model", "Pin a model")
}
