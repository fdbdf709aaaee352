package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/local/mirror"
	"interlock/shared/client/api"
)

type mcpCommand struct {
	Agent string `arg:"" help:"The agent's name."`
	remoteFlags
	runtimeFlags
}

// Run passes each call to /mcp, of a runtime of its own or of a server or stack, which it signs in to.
func (c mcpCommand) Run(ctx context.Context, h host) error {
	if deployment, err := h.load(c.Agents); err == nil && c.Server+c.Stack == "" {
		if _, err := deployment.Agents.Get(c.Agent); err != nil {
			return err
		}
	}
	return sessionFlags{remoteFlags: c.remoteFlags, runtimeFlags: c.runtimeFlags}.open(ctx, h, c.Agent, func(s session) error {
		endpoint := strings.TrimSuffix(s.server.URL, "/") + api.MCPPath + url.PathEscape(c.Agent)
		server, upstream, err := mirror.Of(ctx, &mcp.StreamableClientTransport{
			Endpoint: endpoint, HTTPClient: &http.Client{Transport: s.server}, MaxRetries: -1, DisableStandaloneSSE: true,
		})
		if err != nil {
			return fmt.Errorf("%s: %w", endpoint, err)
		}
		err = server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(h.stdin), Writer: unclosed{h.stdout}})
		if ctx.Err() != nil {
			err = nil
		}
		return errors.Join(err, upstream.Close())
	})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
