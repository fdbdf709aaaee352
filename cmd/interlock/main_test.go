package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
)

const asCLI = "INTERLOCK_TEST_AS_CLI=1"

// seldomGC saves a quarter of what a short command costs.
const seldomGC = "GOGC=400"

// TestMain lets the test binary be the CLI, so that these tests run real processes.
func TestMain(m *testing.M) {
	if os.Getenv("INTERLOCK_TEST_AS_CLI") != "" {
		main()
	}
	m.Run()
}

func executable(t *testing.T) string {
	path, err := os.Executable()
	testkit.Must(t, err)
	return path
}

// interlock runs the CLI in dir, and requires an exit code and fragments of its output.
func interlock(t *testing.T, dir string, args []string, code int, fragments ...string) (stdout []byte) {
	t.Helper()
	return interlockWith(t, dir, nil, args, code, fragments...)
}

func interlockWith(t *testing.T, dir string, env, args []string, code int, fragments ...string) (stdout []byte) {
	t.Helper()
	command := exec.CommandContext(t.Context(), executable(t), args...)
	var stderr bytes.Buffer
	command.Dir, command.Env, command.Stderr = dir, append(testkit.Env(asCLI, seldomGC), env...), &stderr
	stdout, _ = command.Output()
	for _, fragment := range append(fragments, "") {
		if output := string(stdout) + stderr.String(); command.ProcessState.ExitCode() != code || !strings.Contains(output, fragment) {
			t.Fatalf("%q: exit %d, want %d and %q in:\n%s", args, command.ProcessState.ExitCode(), code, fragment, output)
		}
	}
	return stdout
}

func TestDemo(t *testing.T) {
	t.Parallel()
	interlock(t, t.TempDir(), []string{"demo"}, 0,
		"SCRIPTED", "action    succeeded", "refunds of pi_mug: 1", "refunds of pi_chair: 0", "kill -9", "refunds of pi_kettle: 1", "to make that refund: 1", "--model bedrock")
}

func TestRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	view := testkit.Decode[run.View](t, interlock(t, dir, []string{"run", "support", "Refund £2.50 of my mug", "--json"}, 0, "scripted"))
	if len(view.Effects) != 1 || view.Provenance.ModelID != "scripted" {
		t.Errorf("the run is %+v", view)
	}
	interlock(t, dir, []string{"run", "support", "Refund 2.50 of pi_mug, please"}, 0, "final_answer")
	interlock(t, dir, []string{"run", "support", "Refund the chair"}, 4, "approvals approve|reject apr_")
	if refunds := testkit.Lines[sandbox.Refund](t, filepath.Join(dir, ".interlock", "sandbox-refunds.jsonl")); len(refunds) != 1 || refunds[0].Amount != 250 {
		t.Errorf("the sandbox has %+v", refunds)
	}
	interlock(t, dir, []string{"run", "nobody", "hello"}, 1, `unknown agent "nobody"`)
	interlock(t, dir, []string{"run", "support", "hello", "--actor", `{"name":"x"}`}, 1, `--actor: unknown_field`)
	interlock(t, dir, []string{"run", "support", "hello", "--no-sandbox"}, 1, "holds sandbox data")
	interlock(t, dir, []string{"run", "support"}, 2, "<text>")
}

func TestAnInterruptCancelsTheRun(t *testing.T) {
	t.Parallel()
	model := Start(t)
	command := exec.CommandContext(t.Context(), executable(t), "run", "support", "hello", "--model", "bedrock", "--json")
	var stdout bytes.Buffer
	command.Dir, command.Env, command.Stdout = t.TempDir(), testkit.Env(asCLI, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+model.URL), &stdout
	asked := make(chan struct{})
	model.Respond(func(Request) Response {
		close(asked)
		<-t.Context().Done()
		return Say("Too late.")
	})
	testkit.Must(t, command.Start())
	<-asked
	testkit.Must(t, command.Process.Signal(os.Interrupt))
	if err := command.Wait(); command.ProcessState.ExitCode() != 3 || testkit.Decode[run.View](t, stdout.Bytes()).Reason != run.Cancelled {
		t.Fatalf("%v: %s", err, stdout.String())
	}
}

func TestAgentsFromAFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "agents"), shoprig.Agents(t, rig.Support("[list_payments]", "bounds: {steps: 1}"))))
	interlock(t, dir, []string{"run", "support", "hello", "--agents", "agents"}, 3, "step_limit")
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "agents/support/policy.cedar"), []byte("\n\npermit"), 0o600))
	interlock(t, dir, []string{"dev", "--agents", "agents"}, 1, "support/policy.cedar:3:")
	interlock(t, dir, []string{"dev", "--agents", "nope"}, 1, "--agents must name a folder", "nope")
}

func TestDevServesOnlyThisMachine(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	interlock(t, dir, []string{"dev", "--listen", ":0"}, 1, "loopback")
	server, err := demo.StartServer(t.Context(), executable(t), testkit.Env(asCLI), dir)
	testkit.Must(t, err)
	defer server.Kill()
	for _, c := range []struct {
		path, host string
		status     int
	}{{"/healthz", "", 200}, {"/v1/runs", "", 401}, {"/healthz", "rebound.example", 421}} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+c.path, nil)
		testkit.Must(t, err)
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		response.Body.Close()
		if response.StatusCode != c.status {
			t.Errorf("%+v: got %d", c, response.StatusCode)
		}
	}
	interlock(t, dir, []string{"run", "support", "hello"}, 1, "in use")
	interlock(t, dir, []string{"run", "support", "hello", "--server", server.URL}, 0, "final_answer")
}

func TestDevResumesAfterKill(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stripe, err := sandbox.Open(dir)
	testkit.Must(t, err)
	stripeServer := httptest.NewServer(stripe)
	defer stripeServer.Close()
	stripe.Inject(sandbox.Hang)

	model, inModel, killed := Start(t), make(chan struct{}), make(chan struct{})
	var asked atomic.Bool
	model.Respond(func(request Request) Response {
		if !asked.Swap(true) {
			close(inModel)
			<-killed
		}
		if request.Step() > 0 {
			return Say("Done.")
		}
		return Call(rig.Refund("pi_kettle", 1000))
	})
	start := func() (*demo.Server, client.Client) {
		env := testkit.Env(append(demo.StripeEnv(stripeServer.URL), asCLI, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+model.URL)...)
		server, err := demo.StartServer(t.Context(), executable(t), env, dir, "--model", "bedrock", "--no-sandbox")
		testkit.Must(t, err)
		t.Cleanup(server.Kill)
		return server, client.Client{URL: server.URL, Actor: demo.Customer()}
	}

	server, api := start()
	created, err := api.Create(t.Context(), "k", run.Body{Agent: "support", Input: "Refund the kettle"})
	testkit.Must(t, err)
	<-inModel
	server.Kill()
	close(killed)

	server, _ = start()
	for len(stripe.Refunds()) == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	server.Kill()
	stripe.ForgetKeys()

	_, api = start()
	view, err := api.Await(t.Context(), created.ID)
	if err != nil || view.Reason != run.FinalAnswer || len(view.Effects) != 1 || view.Usage.Steps != 3 || stripe.Requests() != 1 {
		t.Fatalf("error %v, %d refund requests, run %+v", err, stripe.Requests(), view)
	}
}

func TestBedrockDoesNotFinishARunThatTheScriptBegan(t *testing.T) {
	t.Parallel()
	dir, model := t.TempDir(), Start(t)
	ask := []string{"run", "support", "Refund the chair", "--key", "k", "--json"}
	asked := testkit.Decode[run.View](t, interlock(t, dir, ask, 4))
	interlock(t, dir, []string{"approvals", "approve", asked.WaitingFor[0].ID}, 0)
	interlockWith(t, dir, []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + model.URL}, append(ask, "--model", "bedrock"), 3, "began on scripted", `"status": "succeeded"`)
	if len(model.Requests()) > 0 {
		t.Error("Bedrock was asked")
	}
}
