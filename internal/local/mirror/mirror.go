// Package mirror serves one MCP server's tools again, so that they can cross between stdio and HTTP.
package mirror

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/declared/mcpclient"
)

// Of connects to a server, and returns one that passes each call on to it once. The caller closes the session.
func Of(ctx context.Context, transport mcp.Transport) (server *mcp.Server, session *mcp.ClientSession, err error) {
	session, err = mcpclient.Connect(ctx, transport)
	if err != nil {
		return nil, nil, err
	}
	server = mcp.NewServer(&mcp.Implementation{Name: "interlock", Version: "1"}, &mcp.ServerOptions{
		Instructions: session.InitializeResult().Instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for tool, err := range session.Tools(ctx, nil) {
		if err == nil {
			err = add(server, session, tool)
		}
		if err != nil {
			_ = session.Close() // The first error says more.
			return nil, nil, err
		}
	}
	return server, session, nil
}

func add(server *mcp.Server, session *mcp.ClientSession, tool *mcp.Tool) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // That is how the SDK refuses a definition.
			err = fmt.Errorf("the server's tool %.80q is unsound: %v", tool.Name, cause)
		}
	}()
	server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		params := &mcp.CallToolParams{Name: tool.Name}
		if len(request.Params.Arguments) > 0 {
			params.Arguments = request.Params.Arguments
		}
		return session.CallTool(ctx, params)
	})
	return nil
}
