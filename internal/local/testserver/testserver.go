// Package testserver reaches the test server that a scenario names, and starts it if it is a command.
package testserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/base/loopback"
	"interlock/internal/declared"
	"interlock/internal/declared/mcpclient"
	"interlock/internal/declared/template"
	"interlock/internal/local/mirror"
	"interlock/internal/local/project"
	"interlock/internal/local/scenario"
)

const startsWithin = time.Minute

// Server is one that is running.
type Server struct {
	URL *url.URL
	// Close stops it, if it was started here.
	Close func() error
	// Exited is closed once a process that was started here has ended.
	Exited <-chan struct{}
}

// Open finds or starts a test server. A command has dir as $dir, and is served over HTTP so that a proxy can stand before it.
func Open(ctx context.Context, p project.Project, server scenario.TestServer, dir string, log io.Writer) (Server, error) {
	ctx, cancel := context.WithTimeout(ctx, startsWithin)
	defer cancel()
	scope := scenario.Environment(p.Env)
	scope["dir"] = dir
	if server.Command == nil {
		return find(ctx, server.URL, scope)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Server{}, err
	}
	return start(ctx, p, server, scope, log)
}

func find(ctx context.Context, address string, scope template.Scope) (Server, error) {
	address, err := scope.Verbatim(address)
	if err != nil {
		return Server{}, fmt.Errorf("the test server's url: %w", err)
	}
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return Server{}, errors.New("the test server's url is not an http or https URL")
	}
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: parsed}); proxy == nil {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), parsed.Scheme)))
		if err != nil {
			return Server{}, fmt.Errorf("the test server at %s does not answer; start it first: %w", parsed.Host, err)
		}
		_ = connection.Close() // Nothing was sent.
	}
	return Server{URL: parsed, Close: func() error { return nil }}, nil
}

func start(ctx context.Context, p project.Project, server scenario.TestServer, scope template.Scope, log io.Writer) (_ Server, err error) {
	fill := func(text string) string {
		filled, unset := scope.Verbatim(text)
		err = errors.Join(err, unset)
		return filled
	}
	var words []string
	for _, word := range server.Command {
		words = append(words, fill(string(word)))
	}
	command := declared.Command(words, p.Getenv)
	command.Dir, command.Stderr, command.WaitDelay = p.Root, log, time.Second
	for name, value := range server.Env {
		command.Env = append(command.Env, name+"="+fill(string(value)))
	}
	if err != nil {
		return Server{}, fmt.Errorf("the test server's command: %w", err)
	}
	mirrored, session, err := mirror.Of(ctx, mcpclient.Stdio(command))
	if err != nil {
		return Server{}, fmt.Errorf("%s did not start an MCP server: %w", words[0], err)
	}
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	front, err := loopback.ServePrivately(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return mirrored }, options))
	if err != nil {
		return Server{}, errors.Join(err, session.Close())
	}
	address, err := url.Parse(front.URL() + "/mcp")
	exited := make(chan struct{})
	go func() {
		_ = session.Wait() // Every way of ending is the same here.
		close(exited)
	}()
	return Server{URL: address, Exited: exited, Close: func() error {
		_ = session.Close() // It reports only how the process ended.
		return front.Close()
	}}, err
}
