//go:build bench

package benchmark

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/test/benchmark/shop"
	"interlock/internal/test/clone"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// TestGateway times one client's calls of an MCP server, made directly and through /mcp of interlock dev, by turns.
func TestGateway(t *testing.T) {
	const warmUp, calls = 20, 500
	var served atomic.Int64
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	answers := map[string]string{
		"look_up": "risk: read\n",
		"charge":  "risk: irreversible\nsame_call: [item]\nfacts: none\nidempotency_key: none\nlook_up: none\n",
	}
	for name := range answers {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in shop.Item) (*mcp.CallToolResult, shop.Result, error) {
			served.Add(1)
			return nil, shop.Result{Text: shop.Filler(in.Item)}, nil
		})
	}
	downstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(downstream.Close)
	direct, gated := rig.Connect(t, rig.As(demo.Customer(), downstream.URL), ""), rig.Connect(t, rig.As(demo.Customer(), gateway(t, downstream.URL, answers)), "")

	fmt.Printf("| Median (95th percentile) of %d calls, ms | Direct | Through /mcp | Added |\n| --- | --- | --- | --- |\n", calls)
	for _, name := range []string{"look_up", "charge"} {
		var times [2][]float64
		for i := range warmUp + calls {
			for side, session := range []rig.Outsider{direct, gated} {
				before, began := served.Load(), time.Now()
				answer, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: shop.Item{Item: fmt.Sprint("item-", i)}})
				times[side] = append(times[side], time.Since(began).Seconds()*1000)
				if err != nil || answer.IsError || served.Load() != before+1 {
					t.Fatalf("%s gave %s (error %v), and the server had %d calls", name, testkit.Encode(t, answer), err, served.Load()-before)
				}
			}
		}
		alone, through := slices.Sorted(slices.Values(times[0][warmUp:])), slices.Sorted(slices.Values(times[1][warmUp:]))
		median, tail := calls/2, calls*95/100
		fmt.Printf("| %s | %.1f (%.1f) | %.1f (%.1f) | %.1f |\n", name, alone[median], alone[tail], through[median], through[tail], through[median]-alone[median])
	}
}

// gateway declares a server's tools, with a person's answers for each, and returns the endpoint that serves them.
func gateway(t *testing.T, downstream string, answers map[string]string) (endpoint string) {
	c := clone.New(t)
	c.Run(releaseBuild+" -o build/interlock ./cmd/interlock", 0)
	for name, answer := range answers {
		c.Run(fmt.Sprintf("build/interlock new tool %s --mcp %s --operation %[1]s", name, downstream), 0)
		file := "functions/tool-" + strings.ReplaceAll(name, "_", "-") + "/tool.yaml"
		drafted, _, _ := strings.Cut(c.Read(file), "risk: TODO")
		c.Write(file, drafted+answer+"tenants: [shop]\n")
		c.Env = append(c.Env, strings.ToUpper(name)+"_API_BASE="+downstream)
	}
	c.Run("build/interlock generate && build/interlock new agent bench --tool look_up --tool charge", 0)
	c.Write("agents/bench/policy.cedar", "permit (principal, action, resource);")
	server, err := demo.StartServer(t.Context(), c.Path("build/interlock"), c.Env, c.Root, "--no-sandbox")
	testkit.Must(t, err)
	t.Cleanup(server.Kill)
	return server.URL + "/mcp/bench"
}
