//go:build e2e

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"interlock/internal/test/clone"
)

// withPeers is a checkout whose shell has its CLI, and other people's MCP servers.
func withPeers(t *testing.T) clone.Clone {
	c := clone.New(t)
	c.Run("go install ./cmd/interlock", 0)
	return c.With(t, "PATH="+strings.TrimSpace(c.Run("echo $PATH", 0))+string(os.PathListSeparator)+os.Getenv("PEERS")+"/node_modules/.bin")
}

// proves requires a tool to pass the suite and the crash test in full, and to fail the second with a mistake in its look-up.
func proves(t *testing.T, c clone.Clone, tool, right, wrong string) {
	if output := c.Run("interlock tools test "+tool, 0); strings.Contains(output, "NOT SHOWN") {
		t.Errorf("the suite said:\n%s", output)
	}
	t.Log(regexp.MustCompile(`(?m)^\w+: \d+ trials.*`).FindAllString(c.Run("interlock crashtest "+tool, 0), -1))
	if wrong == "" {
		return
	}
	c.Edit("functions/tool-"+strings.ReplaceAll(tool, "_", "-")+"/tool.yaml", right, wrong)
	if output := c.Run("interlock crashtest "+tool, 1); !strings.Contains(output, "2 of 1 DUPLICATE") {
		t.Errorf("with a wrong look-up, the crash test said:\n%s", output)
	}
}

func TestToolsOfOtherPeoplesMCPServers(t *testing.T) {
	t.Parallel()
	c := withPeers(t)
	for tool, source := range map[string]string{"note": `"mcp-server-filesystem ." --operation edit_file`, "remember": "mcp-server-memory --operation create_entities"} {
		says(t, c, "interlock new tool "+tool+" --mcp "+source, "same_call:")
		if output := c.Run("interlock generate", 1); !strings.Contains(output, "risk is still TODO") {
			t.Fatalf("before a person has answered, generate said:\n%s", output)
		}
		c.Run("cp internal/test/e2e/testdata/tool-"+tool+"/* functions/tool-"+tool+" && interlock tools pin "+tool+" && interlock generate", 0)
	}
	if output := c.Run("make build", 2); !strings.Contains(output, "functions/tool-note cannot be deployed: its MCP server is a command") {
		t.Errorf("the build said:\n%s", output)
	}

	t.Log("An agent uses the command itself, and not a test server.")
	c.Write("list.txt", "END")
	c.Run("interlock new agent clerk --tool note", 0)
	c.Write("agents/clerk/policy.cedar", "permit (principal, action, resource);")
	for _, status := range []string{"SUCCEEDED", "ALREADY_APPLIED"} {
		says(t, c, `interlock run clerk --no-sandbox 'note {"path": "list.txt", "item": "buy milk"}'`, status)
	}
	if list := c.Read("list.txt"); strings.Count(list, "buy milk") != 1 {
		t.Errorf("the file has %q", list)
	}
	proves(t, c, "note", "contains: {text: $key}", "contains: {text: wrong-$key}")
	proves(t, c, "remember", "", "")
}

func TestARefundFromStripesSpecification(t *testing.T) {
	t.Parallel()
	c := withPeers(t)
	const declaration = "functions/tool-give-back/tool.yaml"
	c.Run(`interlock new tool give_back --openapi "$STRIPE_SPEC" --operation PostRefunds`, 0)
	// A person keeps two of its arguments, and answers the questions.
	kept := regexp.MustCompile(`(?m)^(purpose|input|output|  amount|  payment_intent):.*\n`).FindAllString(c.Read(declaration), -1)
	if !strings.Contains(c.Read(declaration), "call: {http: POST /v1/refunds, form: {}") {
		t.Fatalf("the draft is:\n%s", c.Read(declaration))
	}
	c.Write(declaration, strings.ReplaceAll(strings.Join(kept, ""), ", optional: true", "")+c.Read("internal/test/e2e/testdata/give-back/answers.yaml"))
	c.Run("cp internal/test/e2e/testdata/give-back/scenario.yaml functions/tool-give-back && interlock generate", 0)
	if lines := strings.Count(c.Read(declaration), "\n"); lines > 30 || !strings.Contains(c.Read("template.yaml"), "GiveBackLedgerTable:") {
		t.Errorf("the tool is %d lines, or has no ledger", lines)
	}
	proves(t, c, "give_back", "match: {metadata.interlock_key: $key}", "match: {metadata.idempotency_key: $key}")
}
