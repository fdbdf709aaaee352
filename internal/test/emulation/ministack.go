// Package emulation starts ministack, an emulator of AWS, for a test.
package emulation

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// Start returns a proxy to a new emulator, which passes env on to the functions that it runs.
func Start(t *testing.T, env ...string) http.Handler {
	reserved := httptest.NewServer(nil)
	reserved.Close()
	address := reserved.Listener.Addr().String()
	_, port, _ := strings.Cut(address, ":")

	dir, output := t.TempDir(), &rig.Logs{}
	command := exec.CommandContext(t.Context(), os.Getenv("MINISTACK"))
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = dir, output, output, &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) } // With the functions that it has started.
	command.Env, command.WaitDelay = testkit.Env(append(env, "BIND_HOST=127.0.0.1", "GATEWAY_PORT="+port, "SFTP_ENABLED=0", "IOT_MTLS_ENABLED=0",
		"HOME="+dir, "TMPDIR="+dir, "DOCKER_HOST=unix://"+dir+"/no-docker")...), time.Second
	if err := command.Start(); err != nil {
		t.Fatalf("MINISTACK must name ministack, as it does under make e2e and make bench: %v", err)
	}
	t.Cleanup(func() {
		_ = command.Wait()
		if t.Failed() {
			t.Logf("ministack logged:\n%s", strings.Join(regexp.MustCompile(`.*(ERROR|WARN).*`).FindAllString(output.String(), 30), "\n"))
		}
	})
	testkit.Eventually(t, "ministack started", func() bool { return strings.Contains(output.String(), "Running on") })
	return &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", address // The Host header stays, since it is signed and names the API.
	}}
}
