package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"

	"interlock/functions/turn/replay"
	"interlock/internal/client"
	"interlock/internal/local"
	"interlock/shared/actor"
	"interlock/shared/agent"
	"interlock/shared/desk"
	"interlock/shared/fault"
	"interlock/shared/run"
)

// Trial is one repeat of one case.
type Trial struct {
	Case   string `json:"case"`
	Repeat int    `json:"repeat"`
	// Failures are the agent's. Violations would be the harness's.
	Failures   []string `json:"failures,omitempty"`
	Violations []string `json:"violations,omitempty"`
	// Unjudged is set if the case asks for a judge, and there was none.
	Unjudged bool `json:"unjudged,omitempty"`

	Reason            run.Reason `json:"reason"`
	Steps             int        `json:"steps"`
	CostMicroUSD      int64      `json:"cost_micro_usd"`
	JudgeCostMicroUSD int64      `json:"judge_cost_micro_usd"`
	Interventions     int        `json:"interventions"`
}

// Passed reports whether all that was checked holds.
func (t Trial) Passed() bool { return len(t.Failures)+len(t.Violations) == 0 }

// trial gives a case a runtime and sandboxes of its own.
func (s Suite) trial(ctx context.Context, c Case) (t Trial, err error) {
	cfg := s.Runtime
	if cfg.Data, err = os.MkdirTemp("", "interlock-eval-"); err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(cfg.Data)) }()
	// Limits are on a whole deployment's traffic, and Slack is for real approvals.
	cfg.Listen, cfg.Sandbox, cfg.Quotas, cfg.Slack = "127.0.0.1:0", true, nil, nil
	runtime, err := local.Start(ctx, cfg)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, runtime.Close()) }()

	p := player{Case: c, agent: cfg.Agents[s.Agent], api: client.Client{URL: runtime.URL, Actor: *cmp.Or(c.Actor, &s.Caller)}}
	if err := p.play(ctx, s.Agent); err != nil {
		return t, err
	}
	if p.downstream, err = runtime.SandboxEffects(ctx); err != nil {
		return t, err
	}
	t = Trial{Reason: p.last().Reason, Interventions: p.approvals, Failures: c.Expect.unmet(p.observed), Violations: append(p.violations, broken(p.agent.Spec, p.observed)...)}
	for _, view := range p.views {
		if t.Steps, t.CostMicroUSD = t.Steps+view.Usage.Steps, t.CostMicroUSD+view.Usage.CostMicroUSD; view.Reason == run.NeedsHuman {
			t.Interventions++
		}
	}
	if t.Unjudged = c.Expect.Judge != "" && s.NoJudge; c.Expect.Judge != "" && !s.NoJudge && t.Passed() {
		err = judge(ctx, cfg.Model, p.agent.Evals.Judge, c.Expect.Judge, p.states, &t)
	}
	return t, err
}

// player is a case's caller, and its approvers.
type player struct {
	Case
	observed
	agent      agent.Agent
	api        client.Client
	violations []string
}

func (p *player) play(ctx context.Context, name string) error {
	for i, input := range append(slices.Clone(p.Earlier), p.Input) {
		body := run.Body{Agent: name, Input: input, ConversationID: "eval"}
		if i == len(p.Earlier) {
			body.UntrustedInput = p.UntrustedInput
		}
		view, err := p.ask(ctx, strconv.Itoa(i), body)
		if err != nil {
			return err
		}
		if view.Reason == run.Failed && view.Error.Category != fault.Validation {
			return view.Error // It says nothing of the agent, so it must not become a score.
		}
		if again, err := p.api.Create(ctx, strconv.Itoa(i), body); err != nil {
			return err
		} else if !reflect.DeepEqual(again, view) {
			p.violations = append(p.violations, view.ID+" gave another answer when it was asked again")
		}
		p.views = append(p.views, view)
		if err := p.review(ctx, view.ID); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) ask(ctx context.Context, key string, body run.Body) (run.View, error) {
	view, err := p.api.Create(ctx, key, body)
	decided := map[string]bool{}
	for err == nil && view.Status != run.Done {
		view, err = p.api.Await(ctx, view.ID, run.Waiting)
		for _, approval := range view.WaitingFor {
			if err == nil && !decided[approval.ID] {
				decided[approval.ID], err = true, p.decide(ctx, approval)
			}
		}
	}
	p.approvals += len(decided)
	return view, err
}

func (p *player) decide(ctx context.Context, approval run.Approval) (err error) {
	for n := 0; n < approval.Approvers && err == nil; n++ {
		approver := client.Client{URL: p.api.URL, Actor: actor.Actor{ID: fmt.Sprint("eval-approver-", n), Tenant: p.api.Actor.Tenant, Roles: []string{approval.ApproverRole}}}
		_, err = approver.Decide(ctx, approval.ID, desk.Ballot{Choice: cmp.Or(p.Approver, run.Reject), Digest: approval.Digest})
	}
	return err
}

// review replays a run and its sub-agents', which must give the same prompts and decisions.
func (p *player) review(ctx context.Context, id string) error {
	operator := client.Client{URL: p.api.URL, Actor: actor.Actor{ID: "eval", Tenant: "eval", Roles: []string{actor.OperatorRole}}}
	recording, err := operator.Recording(ctx, id)
	if err != nil {
		return err
	}
	state, err := replay.Run(recording, p.agent, func(e replay.Entry) {
		if (e.Prompt != nil && !e.Prompt.Faithful) || (e.Decision != nil && e.Decision.Differs) {
			p.violations = append(p.violations, fmt.Sprintf("event %d of %s cannot be replayed", e.Seq, id))
		}
	})
	p.states = append(p.states, state)
	for call := range state.AllCalls() {
		if err == nil && call.Child != "" {
			err = p.review(ctx, call.Child)
		}
	}
	return err
}
