package mcpclient

import (
	"context"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

// Stdio is the transport to a command, with an answer bounded as it is over HTTP.
func Stdio(command *exec.Cmd) mcp.Transport {
	return &mcp.CommandTransport{Command: command, TerminateDuration: farewellTime / 2, MaxLineLength: rest.MaxBodyBytes}
}

// OverStdio keeps one process, whose state may be in its memory, and lends it to one caller at a time. After a failure it starts another.
func OverStdio(command func(context.Context) (*exec.Cmd, error)) Dialer {
	idle := make(chan *mcp.ClientSession, 1)
	idle <- nil
	return func(ctx context.Context) (*Session, error) {
		var session *mcp.ClientSession
		select {
		case session = <-idle:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		session, err := started(ctx, session, command)
		if err != nil {
			idle <- nil
			return nil, err
		}
		return &Session{ClientSession: session, failure: func(string) error { return nil }, Release: func(spent bool) {
			if spent {
				_ = session.Close() // It reports only how the process ended.
				session = nil
			}
			idle <- session
		}}, nil
	}
}

func started(ctx context.Context, session *mcp.ClientSession, command func(context.Context) (*exec.Cmd, error)) (*mcp.ClientSession, error) {
	if session != nil {
		return session, nil
	}
	process, err := command(ctx)
	if err != nil {
		return nil, err
	}
	process.WaitDelay = time.Second
	session, err = Connect(ctx, Stdio(process))
	if err != nil && ctx.Err() == nil {
		return nil, tool.Refuse(fault.Infrastructure, fault.CodeNotConfigured, "the command "+process.Args[0]+" did not start an MCP server", "An operator must mend this.")
	}
	return session, err
}
