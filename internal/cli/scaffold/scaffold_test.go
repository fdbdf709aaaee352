//go:build prove

package scaffold_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/internal/cli/example"
	"interlock/internal/cli/scaffold"
	"interlock/internal/domain/exposure"
	"interlock/internal/local/dev"
	"interlock/internal/local/project"
	"interlock/internal/test/clone"
	"interlock/internal/test/stack"
	"interlock/internal/test/testkit"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error that says %q", err, want)
	}
}

func load(t *testing.T, c clone.Clone) dev.Deployment {
	d, err := dev.LoadProject(c.Project, c.Agents())
	testkit.Must(t, err)
	return d
}

func TestWhatCannotBeMadeLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	template, before := c.Read("template.yaml"), c.Run("find . | sort", 0)
	for name, want := range map[string]string{
		"../escape": "cannot be a name", "GrantCredit": "lower-case", "a__b": "cannot be a name", "": "cannot be a name", strings.Repeat("a", 33): "up to 32",
		"refund_payment": "already has a tool", "tool-refund": "already exists", "undo_it": "for compensations",
	} {
		_, err := scaffold.Tool(t.Context(), c.Project, name, scaffold.Write, false)
		wantError(t, err, want)
	}
	_, err := scaffold.Tool(t.Context(), project.Project{}, "fine", scaffold.Write, false)
	wantError(t, err, "interlock init")
	broken := c.Project
	broken.Env = append(broken.Env, "GOFLAGS=-no-such-flag")
	_, err = scaffold.Tool(t.Context(), broken, "fine", scaffold.Write, false)
	wantError(t, err, "no-such-flag")

	for want, tools := range map[string][]string{"unknown tool": {"nothing"}, "only an operator": {"undo_create_ticket"}} {
		_, err := scaffold.Agent(load(t, c), "fine", tools)
		wantError(t, err, want)
	}
	_, err = scaffold.Agent(load(t, c), "support", nil)
	wantError(t, err, "already exists")
	if c.Read("template.yaml") != template || c.Run("find . | sort", 0) != before {
		t.Error("the clone was changed")
	}
}

// uncomment turns on the rules and the ceilings that a new agent has as comments.
func uncomment(c clone.Clone, agent string) {
	for _, file := range []string{"agents/" + agent + "/policy.cedar", "agents/" + agent + "/agent.yaml"} {
		c.Write(file, regexp.MustCompile(`(?m)^(?://|#) (@id|permit|when|//|ceilings:|  )`).ReplaceAllString(c.Read(file), "$1"))
	}
}

func TestAnAgentsExamplesHoldWhateverItsTools(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	for name, want := range map[string]struct {
		tools    []string
		examples int
	}{"refunder": {[]string{"refund_payment", "list_payments"}, 5}, "clerk": {[]string{"publish_case_packet", "close_tickets", "send_email"}, 0}} {
		_, err := scaffold.Agent(load(t, c), name, want.tools)
		testkit.Must(t, err)
		if examples, err := example.Check(c.Agents(), name, load(t, c).Agents[name], time.Now()); err != nil || examples != want.examples {
			t.Errorf("%s has %d examples: %v", name, examples, err)
		}
	}
	unattended := func(name string) (tools []string) {
		a := load(t, c).Agents[name]
		statement := exposure.Of(name, a, nil, 1)
		if gaps := exposure.Gaps(a); len(gaps) > 0 || !statement.Bounded {
			t.Errorf("%s has the gaps %v, and the exposure %+v", name, gaps, statement)
		}
		for _, w := range statement.Writes {
			if len(w.Who) > 0 {
				tools = append(tools, w.Tool)
			}
		}
		return tools
	}
	if got := slices.Concat(unattended("refunder"), unattended("clerk")); !slices.Equal(got, []string{"refund_payment"}) {
		t.Errorf("of the writes, %q are permitted, and only one has an owner", got)
	}
	if ceilings := load(t, c).Agents["clerk"].Ceilings; len(ceilings) > 0 {
		t.Errorf("a permit that its author writes would meet %v", ceilings)
	}
	uncomment(c, "clerk")
	if got := unattended("clerk"); !slices.Equal(got, []string{"close_tickets", "send_email"}) {
		t.Errorf("with its rules uncommented, %q are permitted by:\n%s", got, c.Read("agents/clerk/policy.cedar"))
	}
}

func TestACarefulRuleFitsAnyArguments(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	c.Write("functions/tool-send/tool.yaml", `{purpose: Sends., risk: irreversible, tenants: [shop], call: {http: POST /send, json: {}},
  same_call: [payee-id, amount], facts: none, idempotency_key: none, look_up: none, input: {
    payee-id: {type: string, pattern: '^\w+$'}, amount: {type: number, minimum: 0}, tip_amount: {type: integer, minimum: 0, optional: true},
    cc: {type: array, maxItems: 3, items: {type: string, pattern: '@'}, optional: true}, memo: {type: string, maxLength: 99, optional: true}}}`)
	_, err := scaffold.Generate(t.Context(), c.Project)
	testkit.Must(t, err)
	_, err = scaffold.Agent(load(t, c), "sender", []string{"send", "refund_payment"})
	testkit.Must(t, err)
	uncomment(c, "sender")
	a := load(t, c).Agents["sender"]
	if s := exposure.Of("sender", a, nil, 1); len(exposure.Gaps(a)) > 0 || !s.Bounded || len(s.Writes[1].Who) != 1 {
		t.Errorf("the exposure is %+v under:\n%s", s, c.Read("agents/sender/policy.cedar"))
	}
}

func TestAToolJoinsTheStackAndKeepsItsEarlierContract(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	c.Write("stack.yaml", "Resources:\r\n  ExportsBucket:\r\n    Type: AWS::S3::Bucket\r\n")
	_, err := scaffold.Tool(t.Context(), c.Project, "type", scaffold.Write, true) // It is a keyword of Go's.
	testkit.Must(t, err)
	_, err = scaffold.Agent(load(t, c), "typist", nil)
	testkit.Must(t, err)
	template := stack.Load(t, c.Path("template.yaml"))
	function := stack.Properties[struct{ VpcConfig struct{ SubnetIDs string } }](t, template, "ToolTypeFunction")
	if !slices.Contains(template.Of("AWS::S3::Bucket"), "ExportsBucket") || function.VpcConfig.SubnetIDs != "TypeSubnetIds" ||
		load(t, c).Agents["typist"].Tools["type"].Function != "tool-type" {
		t.Errorf("the template is now:\n%s", c.Read("template.yaml"))
	}

	t.Log("The outgoing contract is kept when the version rises, and only then.")
	const source, previous = "functions/tool-type/typetool/typetool.go", "functions/tool-type/contract.previous.json"
	for _, step := range [][2]string{{`max:"200"`, `max:"201"`}, {"Version: 1", "Version: 2"}} {
		if _, err := os.Stat(c.Path(previous)); err == nil {
			t.Error("there is a previous contract too soon")
		}
		c.Edit(source, step[0], step[1])
		wantError(t, c.Check(t.Context(), "tool-type"), "out of date")
		_, err := c.Generate(t.Context(), "tool-type")
		testkit.Must(t, err)
	}
	if kept, err := c.Previous(load(t, c).Tools["type"]); err != nil || kept.Version != 1 || *kept.Input.Document().Properties["note"].MaxLength != 201 {
		t.Errorf("the previous contract is %+v: %v", kept, err)
	}
	c.Edit(source, "Version: 2", "Version: 3")
	c.Edit(source, `[]string{"account_id", "points"}`, `[]string{"account_id"}`)
	_, err = c.Generate(t.Context(), "tool-type")
	wantError(t, err, "effect key")
}
