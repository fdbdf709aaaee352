//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"

	"interlock/internal/test/clone"
	"interlock/internal/test/testkit"
)

// cashier is a scripted model behind Converse. It charges the order that it is asked to, until it has been told of a charge.
func cashier(w http.ResponseWriter, r *http.Request) {
	prompt, _ := io.ReadAll(r.Body)
	order := regexp.MustCompile(`order-[\w-]+`).Find(prompt)
	content, stop := fmt.Sprintf(`{"toolUse": {"toolUseId": "use_%d", "name": "charge", "input": {"order": %q, "amount": 5}}}`, len(prompt), order), "tool_use"
	if bytes.Contains(prompt, []byte("ch_made")) {
		content, stop = `{"text": "Charged."}`, "end_turn"
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"output": {"message": {"role": "assistant", "content": [%s]}}, "stopReason": %q,
		"usage": {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}, "metrics": {"latencyMs": 1}}`, content, stop)
}

// restarts kills an example agent just after its charge, and starts it again. The two sides differ only in its tools' URL.
func restarts(t *testing.T, c clone.Clone, framework string, b *billing, endpoint string) {
	const trials = 10
	defer b.onCharge(func(int) {})
	python := exec.CommandContext(t.Context(), os.Getenv("PYTHON_AGENTS"), c.Path("internal/test/e2e/peers/restarter.py"), c.Path("examples/"+framework+"/"+framework+"_agent.py"))
	python.Dir, python.Stderr = t.TempDir(), t.Output()
	python.Env = testkit.Env("AWS_ENDPOINT_URL="+serve(t, http.HandlerFunc(cashier)), "AWS_DEFAULT_REGION=us-east-1", "LANGSMITH_TRACING=false", "OTEL_SDK_DISABLED=true")
	requests, stdinErr := python.StdinPipe()
	printed, stdoutErr := python.StdoutPipe()
	testkit.Must(t, errors.Join(stdinErr, stdoutErr, python.Start()))
	defer func() { testkit.Must(t, errors.Join(requests.Close(), python.Wait())) }()
	lines := bufio.NewReader(printed)
	next := func() (n int) {
		_, err := fmt.Fscanln(lines, &n)
		testkit.Must(t, err)
		return n
	}

	for side, url := range map[string]string{"alone": b.url, "behind Interlock": endpoint} {
		twice := 0
		for trial := range trials {
			order := fmt.Sprintf("order-%s-%.5s-%d", framework, side, trial)
			for _, exit := range []int{-int(syscall.SIGKILL), 0} {
				pid := make(chan int, 1)
				b.onCharge(func(n int) {
					if n == 1 {
						_ = syscall.Kill(<-pid, syscall.SIGKILL)
					}
				})
				_, _ = fmt.Fprintln(requests, testkit.Encode(t, []string{url, order, "Charge " + order}))
				pid <- next()
				if got := next(); got != exit {
					t.Fatalf("%s: the agent exited with %d, want %d", order, got, exit)
				}
			}
			twice += b.count(order) - 1
		}
		t.Logf("%s, %s: charged twice in %d of %d trials", framework, side, twice, trials)
		if want := map[string]int{"alone": trials}[side]; twice != want {
			t.Errorf("want %d", want)
		}
	}
}
