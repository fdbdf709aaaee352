// Package mcpclient calls the tools of an MCP server, each once, and only while they are as they were reviewed.
package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/base/strict"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

const (
	system = "the MCP server"
	// maxTools bounds a list that never ends.
	maxTools = 5000
)

// Dialer opens a session.
type Dialer func(context.Context) (*Session, error)

// Session is one with a server.
type Session struct {
	*mcp.ClientSession
	// Release ends the caller's use of it. Unless it is spent, it may be kept for the next.
	Release func(spent bool)
	// failure is what the transport saw go wrong with the latest request of a method, or nil.
	failure func(method string) error
}

// Connect turns off all that would have the SDK send a call again, and offers the server nothing to ask for.
func Connect(ctx context.Context, transport mcp.Transport) (*mcp.ClientSession, error) {
	options := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	return mcp.NewClient(&mcp.Implementation{Name: "interlock", Version: "1"}, options).Connect(ctx, transport, nil)
}

// Errored is a server's own word that a call failed. It does not say that nothing happened.
type Errored struct{ Text string }

func (e Errored) Error() string { return e.Text }

// Tools returns the server's, by name.
func (dial Dialer) Tools(ctx context.Context) (map[string]*mcp.Tool, error) {
	session, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Release(true)
	return session.tools(ctx)
}

func (s *Session) tools(ctx context.Context) (map[string]*mcp.Tool, error) {
	tools := map[string]*mcp.Tool{}
	for one, err := range s.Tools(ctx, nil) {
		switch {
		case err != nil:
			return nil, causeOf(ctx, s.failure("tools/list"))
		case one == nil || tools[one.Name] != nil || len(tools) == maxTools: // With two of a name, either could be the one that runs.
			return nil, tool.Malformed(system)
		}
		tools[one.Name] = one
	}
	return tools, nil
}

// causeOf types a failure. The SDK's own error is not passed on, since it can quote the server.
func causeOf(ctx context.Context, seen error) error {
	switch {
	case seen != nil:
		return seen
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return tool.Malformed(system)
	}
}

// Call returns a tool's answer as decoded JSON. It sends nothing unless every one of the pins holds.
func (dial Dialer) Call(ctx context.Context, name string, arguments any, pins map[string]Pin) (answer any, err error) {
	session, err := dial(ctx)
	if err != nil {
		return nil, tool.Beforehand(err)
	}
	spent := true
	defer func() { session.Release(spent) }()
	offered, err := session.tools(ctx)
	if err != nil {
		return nil, tool.Beforehand(err)
	}
	for pinned, pin := range pins {
		if !pin.Holds(offered[pinned]) {
			return nil, tool.Refuse(fault.Infrastructure, fault.CodeDefinitionChanged,
				fmt.Sprintf("%s's tool %q is not what was reviewed, so nothing was sent", system, pinned), "An operator must mend this.")
		}
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return nil, session.failedCall(ctx, err)
	}
	spent = false
	return answerOf(result)
}

func (s *Session) failedCall(ctx context.Context, err error) error {
	seen := s.failure("tools/call")
	if refusal, is := errors.AsType[*jsonrpc.Error](err); is && seen == nil && ctx.Err() == nil && !errors.Is(err, mcp.ErrConnectionClosed) {
		return Errored{refusal.Message}
	}
	return causeOf(ctx, seen)
}

// answerOf prefers structured content, and then text that is JSON. Anything else is {"text": …}, and says what it leaves out.
func answerOf(result *mcp.CallToolResult) (any, error) {
	var texts []string
	for _, content := range result.Content {
		if text, is := content.(*mcp.TextContent); is {
			texts = append(texts, text.Text)
		} else {
			texts = append(texts, "[Content that is not text was left out.]")
		}
	}
	text, answer := strings.Join(texts, "\n"), result.StructuredContent
	switch {
	case result.NeedsInput():
		return nil, Errored{"it asked for more input, which a tool cannot give"}
	case result.IsError:
		return nil, Errored{text}
	case answer != nil:
		return answer, nil
	case strings.IndexAny(strings.TrimSpace(text), "{[") == 0 && json.Valid([]byte(text)) && strict.KeepNumbers([]byte(text), &answer) == nil:
		return answer, nil
	default:
		return map[string]any{"text": text}, nil
	}
}
