package scaffold

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/cli/promptlock"
	"interlock/internal/domain/origin"
	"interlock/internal/local/dev"
	"interlock/internal/local/scenario"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// firstModel is that of a project's first agent.
const firstModel = "global.anthropic.claude-sonnet-4-6"

var cedarName = regexp.MustCompile(`^[a-z]+(_[a-z0-9]+)+$`)

type agentPlan struct {
	Name, Model string
	Attributes  []string
	Tools       []toolPlan
}

// toolPlan is what a new agent's policy says of one tool.
type toolPlan struct {
	Name string
	scenario.Call
	// Role is the scenario's caller's. Owner is a fact that is also one of their attributes, such as customer_id.
	Role, Owner string
	// HasPermit is set if a permit could let it through. That permit is commented out, unless it is Permitted:
	// a read, or a write that has an owner, whose scenario says who calls it.
	HasPermit, Permitted bool
	Conditions           []condition
	// HasExamples is set if it is permitted, and the scenario's call needs nothing from a test server.
	HasExamples bool
	// Ceiling is a caller's measure in agent.yaml, and Limit the number in that. TenantCalls is set if TenantCeiling would not bound the calls.
	Ceiling, TenantCeiling string
	Limit, TenantCalls     int64
	// Origins and Mentions are those of the example that is allowed. FreeText is one of its arguments, if it has any such.
	Origins, Mentions map[string]origin.Origin
	FreeText          string
	// Own and Foreign are facts, about the caller's resource and about someone else's.
	Own, Foreign map[string]json.RawMessage
}

// Agent adds an agent that has some tools, or else those that no agent has.
func Agent(d dev.Deployment, name string, tools []string) (Made, error) {
	if err := errors.Join(d.Project.RequireCheckout(), checkName(name)); err != nil {
		return Made{}, err
	}
	plan := agentPlan{Name: name, Model: firstModel, Attributes: []string{}}
	if others := d.Agents.Names(); len(others) > 0 { // Another agent's model is one that the account can already call.
		plan.Model = d.Agents[others[0]].Spec.Model
	}
	if len(tools) == 0 {
		tools = unused(d)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(tools))) {
		tool, exists := d.Tools[name]
		if !exists {
			return Made{}, fault.New(fault.NotFound, fault.CodeUnknownTool, "unknown tool %.80q; the tools are %q", name, slices.Sorted(maps.Keys(d.Tools)))
		}
		call, _ := d.Scenarios.Of(tool)
		t := planTool(tool, call)
		plan.Tools = append(plan.Tools, t)
		if t.Owner != "" && !slices.Contains(plan.Attributes, t.Owner) {
			plan.Attributes = append(plan.Attributes, t.Owner)
		}
	}
	files, ask := map[string]string{"agent.yaml": "agent.yaml", "prompt.md": "prompt.md", "policy.cedar": "policy.cedar"}, "Hello"
	for _, t := range slices.Backward(plan.Tools) {
		ask = cmp.Or(t.Ask, ask)
		if t.HasExamples {
			files["policy.examples.yaml"] = "policy.examples.yaml"
		}
	}
	var generated []string
	written, err := create(d.Project.Root, "agents/"+name, files, plan, func() error {
		loaded, err := dev.Load(d.Project.Agents(), d.Tools)
		if err == nil {
			_, err = promptlock.Record(filepath.Join(d.Project.Root, "agents"), name, loaded.Agents[name])
		}
		if err == nil {
			generated, err = writeStack(d.Project)
		}
		return err
	})
	return Made{Files: slices.Concat(written, []string{path.Join("agents", name, promptlock.File)}, generated), Next: []string{
		"interlock policy check " + name, fmt.Sprintf("interlock run %s %q", name, ask), "write its cases in evals.jsonl, as docs/evals.md describes",
	}}, err
}

func unused(d dev.Deployment) []string {
	tools := maps.Clone(d.Tools)
	for _, a := range d.Agents {
		maps.DeleteFunc(tools, func(name string, c contract.Contract) bool { return a.Tools[name].Name != "" || c.IsCompensation() })
	}
	return slices.Collect(maps.Keys(tools))
}

func planTool(tool contract.Contract, call scenario.Call) toolPlan {
	t := toolPlan{Name: tool.Name, Call: call}
	if len(call.Caller.Roles) > 0 {
		t.Role = call.Caller.Roles[0]
		t.findOwner(tool)
	}
	t.HasPermit, t.Conditions = !tool.Access.AlwaysApprove, t.conditions(tool)
	t.Permitted = t.HasPermit && t.Role != "" && (!tool.Writes() || t.Owner != "")
	_, unfit := tool.CheckInput(call.Arguments.JSON())
	t.HasExamples = t.Permitted && unfit == nil
	t.planExample(tool)
	if t.HasPermit && tool.Writes() {
		t.planCeilings(tool)
	}
	return t
}

func (t *toolPlan) findOwner(tool contract.Contract) {
	if tool.Facts == nil {
		return
	}
	facts := tool.Facts.Document()
	t.Own = blank(facts)
	for _, name := range slices.Sorted(maps.Keys(t.Caller.Attributes)) {
		if t.Owner == "" && cedarName.MatchString(name) && contract.KindOf(facts.Properties[name]) == "string" {
			t.Owner, t.Foreign = name, maps.Clone(t.Own)
			t.Own[name], _ = json.Marshal(t.Caller.Attributes[name]) // Strings always encode.
			t.Foreign[name] = []byte(`"someone-else"`)
		}
	}
}

// blank is the least that an object's schema requires.
func blank(object *jsonschema.Schema) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	for _, name := range object.Required {
		kind := contract.KindOf(object.Properties[name])
		fields[name] = []byte(cmp.Or(map[string]string{"string": `""`, "boolean": "false", "array": "[]"}[kind], "0"))
		if kind == "object" {
			fields[name], _ = json.Marshal(blank(object.Properties[name])) // It is JSON already.
		}
	}
	return fields
}
