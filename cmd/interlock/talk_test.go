package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/testkit"
)

// talking is the CLI as a process that a test types to and reads from.
type talking struct {
	*exec.Cmd
	t      *testing.T
	stdin  io.WriteCloser
	output *bufio.Scanner
}

func talk(t *testing.T, dir string, env []string, args ...string) *talking {
	p := &talking{Cmd: exec.CommandContext(t.Context(), executable(t), args...), t: t}
	p.Dir, p.Env = dir, append(testkit.Env(asCLI), env...)
	var err error
	p.stdin, err = p.StdinPipe()
	testkit.Must(t, err)
	stdout, err := p.StdoutPipe()
	testkit.Must(t, err)
	p.Stderr, p.output = p.Stdout, bufio.NewScanner(stdout)
	testkit.Must(t, p.Start())
	return p
}

func (p *talking) say(text string) *talking {
	_, err := io.WriteString(p.stdin, text)
	testkit.Must(p.t, err)
	return p
}

// until returns the next line that holds a fragment.
func (p *talking) until(fragment string) string {
	p.t.Helper()
	var passed []string
	for p.output.Scan() {
		passed = append(passed, p.output.Text())
		if strings.Contains(p.output.Text(), fragment) {
			return p.output.Text()
		}
	}
	p.t.Fatalf("there is no %q in:\n%s", fragment, strings.Join(passed, "\n"))
	return ""
}

func TestProgressIsShownWhileTheRunGoesOn(t *testing.T) {
	t.Parallel()
	model, shown := Start(t), make(chan struct{})
	model.Respond(func(request Request) Response {
		if request.Step() == 0 {
			return Call(Text("Let me \x1b[2Jlook."), Use("list_payments", "{}"))
		}
		<-shown
		return Say("Found it.")
	})
	p := talk(t, t.TempDir(), []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + model.URL, "STRIPE_API_KEY=from the environment"}, "run", "support", "--model", "bedrock")
	testkit.Must(t, p.say("\ufeffMy key is from the environment\r\n").stdin.Close())
	for _, fragment := range []string{"step 1", `> Let me \u001b[2Jlook.`, "list_payments: SUCCEEDED", "step 2"} {
		p.until(fragment)
	}
	close(shown)
	p.until("Found it.")
	testkit.Must(t, p.Wait())
	if !strings.HasPrefix(model.Last().Prose(), "My key is [secret]\n") {
		t.Errorf("the model was sent %q", model.Last().Prose())
	}
}

func TestAChatGoesOnWhileARequestWaits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := talk(t, dir, nil, "chat", "support")
	fields := strings.Fields(p.say("Refund the chair\n\n").until("To decide:"))
	p.say("Refund 1 of the mug\n").until("I have refunded 1.00")
	id := fields[len(fields)-1]
	shown := testkit.Decode[run.Approval](t, interlock(t, dir, []string{"approvals", "show", id, "--json"}, 0, "Refund 1 of the mug"))
	interlock(t, dir, []string{"approvals", "approve", id, "--digest", shown.Digest}, 0)
	p.until("I have refunded 240.00")
	p.until("action: succeeded: ")
	testkit.Must(t, errors.Join(p.stdin.Close(), p.Wait()))
}

func TestAFileOfReports(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "reports.csv"), []byte("id;Report\r\nA;it's broken\r\nB;\r\nC;How do I export?\r\n"), 0o600))
	interlock(t, dir, []string{"run", "triage", "reports.csv"}, 2, "give it with --file")
	printed := interlock(t, dir, []string{"run", "triage", "--file", "reports.csv"}, 3, "(3/3)")
	lines := strings.Split(strings.TrimSpace(string(printed)), "\n")
	for i, want := range []string{`"id":"A".*too_vague.*"original_input":"it's broken"`, `"id":"B","line":3.*missing_field`, `"id":"C".*non_bug`} {
		if len(lines) != 3 || !regexp.MustCompile(want).MatchString(lines[i]) {
			t.Fatalf("want %s in:\n%s", want, printed)
		}
	}
}
