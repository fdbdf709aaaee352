package demo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

var servedURL = regexp.MustCompile(`http://\S+`)

// Server is `interlock dev` in a process of its own, so that it can really be killed.
type Server struct {
	URL     string
	command *exec.Cmd
}

// StartServer runs `executable dev` in dir, on a free port, and returns once it is serving.
func StartServer(ctx context.Context, executable string, env []string, dir string, flags ...string) (*Server, error) {
	command := exec.CommandContext(ctx, executable, append([]string{"dev", "--listen", "127.0.0.1:0"}, flags...)...)
	var log strings.Builder
	command.Dir, command.Env, command.Stderr = dir, env, &log
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	s := &Server{command: command}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	s.URL = servedURL.FindString(line)
	if s.URL == "" {
		s.Kill()
		return nil, errors.Join(fmt.Errorf("interlock dev did not start: %s", log.String()), err)
	}
	return s, nil
}

// PID is the server's process ID.
func (s *Server) PID() int { return s.command.Process.Pid }

// Kill sends SIGKILL, and waits until the server and its tool processes are gone.
func (s *Server) Kill() {
	_, _ = s.command.Process.Kill(), s.command.Wait() // Both report only that it is dead.
}
