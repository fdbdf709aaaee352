package rig

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/domain/prompt"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/client"
)

// Serve serves the API, and delivers wake-ups as they come, since a direct call waits for its run.
func (r *Rig) Serve() (url string) {
	var worker sync.WaitGroup
	worker.Go(func() {
		for r.t.Context().Err() == nil {
			r.Drain()
			time.Sleep(time.Millisecond)
		}
	})
	r.t.Cleanup(worker.Wait)
	return r.ServeAPI()
}

// ServeAPI leaves the queue to the test, whose Drain would otherwise race with Serve's worker.
func (r *Rig) ServeAPI() (url string) {
	return r.serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { r.API.ServeHTTP(w, request) }))
}

// Outsider is an agent of someone else's, with the official MCP client.
type Outsider struct {
	*mcp.ClientSession
	t testing.TB
}

// Connect joins an MCP server. An empty version is the latest.
func Connect(t testing.TB, transport mcp.Transport, version string) Outsider {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return Outsider{session, t}
}

// As is the transport of a caller.
func As(caller actor.Actor, endpoint string) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: client.Client{Actor: caller}}}
}

// Told is a call's result.
type Told struct {
	prompt.Result
	Handle  string `json:"handle"`
	IsError bool   `json:"-"`
	Text    string `json:"-"`
}

// Want makes a call, and requires its status, followed by its error's code if it has one.
func (o Outsider) Want(want, tool, arguments string) Told {
	o.t.Helper()
	result, err := o.CallTool(o.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	testkit.Must(o.t, err)
	told := testkit.Decode[Told](o.t, []byte(testkit.Encode(o.t, result.StructuredContent)))
	told.IsError, told.Text = result.IsError, result.Content[0].(*mcp.TextContent).Text
	got := string(told.Status)
	if told.Error != nil {
		got += " " + told.Error.Code
	}
	if got != want {
		o.t.Fatalf("%s %.200s gave %.1000s, want %s", tool, arguments, told.Text, want)
	}
	return told
}

// WantStatus is Want for an earlier call.
func (o Outsider) WantStatus(want string, earlier Told) Told {
	o.t.Helper()
	return o.Want(want, "interlock_status", `{"handle": "`+earlier.Handle+`"}`)
}
