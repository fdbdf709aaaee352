package toolhost

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"interlock/internal/local/process"
	"interlock/shared/tool/standin"
)

const sandboxStartsWithin = time.Minute

// Sandbox is the process of a stand-in for a downstream system.
type Sandbox struct {
	URL     *url.URL
	command *exec.Cmd
}

// StartSandbox runs a sandbox that keeps its state in dir, and returns once it has printed its URL.
func StartSandbox(ctx context.Context, cfg process.Config, dir string) (*Sandbox, error) {
	s := &Sandbox{command: exec.Command(cfg.Path, append(slices.Clone(cfg.Args), dir)...)}
	s.command.Env, s.command.Stderr, s.command.WaitDelay = cfg.Env, cfg.Output, time.Second
	_, stdinErr := s.command.StdinPipe() // It closes when this process dies.
	stdout, stdoutErr := s.command.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr); err != nil {
		return nil, err
	}
	if err := s.command.Start(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, sandboxStartsWithin)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })() // That ends the read.
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err == nil {
		s.URL, err = url.Parse(strings.TrimSpace(line))
	}
	if err != nil || s.URL.Scheme != "http" || !net.ParseIP(s.URL.Hostname()).IsLoopback() {
		return nil, errors.Join(fmt.Errorf("the sandbox printed %.100q, and not a URL such as http://127.0.0.1:8000", line), s.Close())
	}
	return s, nil
}

// Close kills the sandbox and waits for it.
func (s *Sandbox) Close() error {
	_, _ = s.command.Process.Kill(), s.command.Wait() // Both report only that it is dead.
	return nil
}

// Effects returns what the sandbox has counted.
func (s *Sandbox) Effects(ctx context.Context) (effects []string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL.JoinPath(standin.EffectsPath).String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&effects)
	return effects, err
}
