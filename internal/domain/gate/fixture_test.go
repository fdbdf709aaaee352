package gate_test

import (
	"fmt"
	"testing"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/model"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

const approvalTime = time.Hour

const rules = `
@id("reads") permit (principal, action == Action::"balance", resource);
@id("small") permit (principal, action == Action::"credit", resource) when { context.arguments.points <= 100 };
@id("huge") @approvers("2") permit (principal, action == Action::"credit", resource) when { context.arguments.points >= 5000 };
@id("frozen") forbid (principal, action == Action::"credit", resource) when { context.facts.frozen };
`

const schemas = `{
	"input_schema": {"type": "object", "additionalProperties": false, "required": ["account", "points"],
		"properties": {"account": {"type": "string"}, "points": {"type": "integer"}, "note": {"type": "string"}}},
	"facts_schema": {"type": "object", "additionalProperties": false, "required": ["frozen"],
		"properties": {"frozen": {"type": "boolean"}, "balance": {"type": "integer"}, "read_at": {"type": "integer"}, "manager": {"type": "string"}}},
	"output_schema": {"type": "object"}
}`

// scene is a run whose model has made some calls, and the evidence on the last of them.
type scene struct {
	gate.Gate
	t        *testing.T
	now      time.Time
	call     *run.Call
	evidence gate.Evidence
}

// newScene has a read, balance; a write, credit; and a write that sets state, set_points, which no rule covers.
func newScene(t *testing.T) *scene {
	s := &scene{t: t, now: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)}
	s.State, s.Age = &run.State{}, 72*time.Hour
	s.Agent = agent.Agent{
		Tools: contract.Catalog{}, ApprovalTime: approvalTime, ApproverRole: "approver",
		Ceilings: []ceiling.Ceiling{{Name: "daily", Tools: []string{"credit"}, Per: ceiling.PerUser, Daily: true, Limit: 1000}},
	}
	for name, undo := range map[string]contract.Remedy{"balance": "", "credit": contract.Never, "set_points": contract.Superseded} {
		c := testkit.Decode[contract.Contract](t, []byte(schemas))
		c.Name, c.Version, c.Risk, c.Immaterial = name, 1, contract.Read, []string{"read_at"}
		if undo != "" {
			c.Risk = contract.Material
			c.Effect = &contract.Effect{KeyFields: []string{"account", "points"}, ResourceField: "account", AmountField: "points", Undo: contract.Undo{By: undo}}
		}
		s.Agent.Tools[name] = c
		s.Offered = append(s.Offered, model.Tool{Name: name})
	}
	s.deploy(rules)
	s.apply(run.Event{Accepted: &run.Request{RequestID: "request-1", Actor: actor.Actor{ID: "ada", Tenant: "acme"}}})
	s.apply(run.Event{Started: &run.Start{}})
	return s
}

func (s *scene) deploy(text string) {
	parsed, err := policy.Parse("policy.cedar", text, s.Agent.Tools, nil)
	testkit.Must(s.t, err)
	s.Agent.Policy = parsed
}

// restrict changes who may call credit.
func (s *scene) restrict(access contract.Access) {
	c := s.Agent.Tools["credit"]
	c.Access = access
	s.Agent.Tools["credit"] = c
	s.deploy(rules)
}

func (s *scene) apply(e run.Event) {
	e.At = s.now
	testkit.Must(s.t, s.State.Apply(e))
}

func use(tool string, points int) model.ToolUse {
	return model.ToolUse{Name: tool, Input: fmt.Appendf(nil, `{"account":"a1","points":%d}`, points)}
}

// reply has the model make some calls.
func (s *scene) reply(uses ...model.ToolUse) {
	reply := model.Reply{Stop: model.UseTools}
	for i, one := range uses {
		if one.ID == "" {
			one.ID = fmt.Sprint("use_", i)
		}
		reply.Blocks = append(reply.Blocks, model.Block{ToolUse: &one})
	}
	s.apply(run.Event{Replied: &run.Answer{Reply: reply}})
	s.prepare(len(uses))
}

// prepare turns to a call, with the evidence that its tool would give.
func (s *scene) prepare(number int) {
	s.call = s.State.Calls()[number-1]
	s.evidence = gate.Evidence{Prepared: contract.Prepared{Arguments: s.call.Proposed(), Facts: []byte(`{"frozen":false,"balance":7,"read_at":1}`), Preview: "Add them."}}
	if tool := s.Agent.Tools[s.call.Name]; tool.Effect != nil {
		s.evidence.Ticket = new(tool.Identify(s.State.Request.Actor, s.evidence.Arguments))
	}
}

func (s *scene) decide() gate.Decision { return s.Decide(s.call, s.evidence, s.now) }

// record decides the call, and records the ruling, which must have a verdict.
func (s *scene) record(verdict gate.Verdict) run.Ruling {
	decision := s.decide()
	if decision.Verdict != verdict {
		s.t.Fatalf("while setting the scene, got %s, want %s", decision.Verdict, verdict)
	}
	s.apply(run.Event{Call: s.call.Number, Ruled: &decision.Ruling})
	return decision.Ruling
}

// answer puts the call to people, who make a decision.
func (s *scene) answer(decision run.Decision) {
	approval := s.record(gate.Ask).Approval
	decision.ApprovalID, decision.Digest, decision.At = approval.ID, approval.Digest, s.now
	s.apply(run.Event{Call: s.call.Number, Decided: &decision})
}

// approved is a credit that people have said yes to.
func (s *scene) approved(points int, by ...string) {
	s.reply(use("credit", points))
	s.answer(run.Decision{Choice: run.Approve, ApprovedBy: by})
}

// declinedElsewhere is another run's asking about the same subject, which ended some time ago.
func (s *scene) declinedElsewhere(choice run.Choice, ago time.Duration) {
	s.evidence.Earlier = run.Claim{RunID: "run_other", ApprovalID: "apr_other", Declined: &run.Decision{Choice: choice, At: s.now.Add(-ago)}}
}

func (s *scene) waitingElsewhere() {
	s.evidence.Earlier = run.Claim{RunID: "run_other", ApprovalID: "apr_other", Open: true}
}
