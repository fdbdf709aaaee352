package toolhost

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
	exited  chan struct{}
}

// StartSandbox runs a sandbox that keeps its state in dir, and returns once it has printed its URL.
func StartSandbox(ctx context.Context, cfg process.Config, dir string) (*Sandbox, error) {
	s := &Sandbox{command: exec.Command(cfg.Path, append(slices.Clone(cfg.Args), dir)...), exited: make(chan struct{})}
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
	go func() {
		_ = s.command.Wait() // Every way of ending is the same here.
		close(s.exited)
	}()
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
	_ = s.command.Process.Kill() // It may be dead already.
	<-s.exited
	return nil
}

// Exited is closed once its process has ended.
func (s *Sandbox) Exited() <-chan struct{} { return s.exited }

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

// Seed gives the sandbox a state to start from.
func (s *Sandbox) Seed(ctx context.Context, seed json.RawMessage) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL.JoinPath(standin.SeedPath).String(), bytes.NewReader(seed))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	why, err := io.ReadAll(io.LimitReader(response.Body, 1000))
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the sandbox refused it: %s", bytes.TrimSpace(why))
	}
	return err
}
