package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
)

// sandboxOf returns the ID of the sandbox process that a server has started.
func sandboxOf(t *testing.T, server *demo.Server) int {
	processes, err := filepath.Glob("/proc/[0-9]*")
	testkit.Must(t, err)
	for _, process := range processes {
		status, _ := os.ReadFile(process + "/status")
		command, _ := os.ReadFile(process + "/cmdline")
		if strings.Contains(string(status), fmt.Sprintf("PPid:\t%d\n", server.PID())) && strings.Contains(string(command), "\x00sandbox\x00") {
			id, err := strconv.Atoi(filepath.Base(process))
			testkit.Must(t, err)
			return id
		}
	}
	t.Fatal("the server has no sandbox")
	return 0
}

func TestDevStartsADeadSandboxAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server, err := demo.StartServer(t.Context(), executable(t), testkit.Env(asCLI), dir)
	testkit.Must(t, err)
	defer server.Kill()
	customer := client.Client{URL: server.URL, Actor: demo.Customer()}
	for i, input := range []string{"Refund the mug", "Refund the kettle"} {
		view, err := customer.Create(t.Context(), input, run.Body{Agent: "support", Input: input})
		testkit.Must(t, err)
		view, err = customer.Await(t.Context(), view.ID, run.Waiting)
		if err != nil || len(view.Effects) != 1 || len(testkit.Lines[sandbox.Refund](t, filepath.Join(dir, ".interlock", "sandbox-refunds.jsonl"))) != i+1 {
			t.Fatalf("%v: %+v", err, view)
		}
		testkit.Must(t, syscall.Kill(sandboxOf(t, server), syscall.SIGKILL))
	}
}

func TestHealthFailsWhileTheStoreCannotBeWritten(t *testing.T) {
	t.Parallel()
	server, err := demo.StartServer(t.Context(), executable(t), testkit.Env(asCLI), t.TempDir())
	testkit.Must(t, err)
	defer server.Kill()
	for _, c := range []struct {
		fileBytes uint64
		status    int
	}{{unix.RLIM_INFINITY, http.StatusOK}, {8 << 10, http.StatusServiceUnavailable}, {unix.RLIM_INFINITY, http.StatusOK}} {
		testkit.Must(t, unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: c.fileBytes, Max: unix.RLIM_INFINITY}, nil))
		response, err := http.Get(server.URL + "/healthz")
		testkit.Must(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != c.status {
			t.Errorf("with files of up to %d bytes, it answers %d %s", c.fileBytes, response.StatusCode, body)
		}
	}
}
