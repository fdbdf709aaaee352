package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"interlock/internal/domain/run"
	"interlock/internal/local/dev"
	"interlock/shared/client"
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
	cfg.Data, err = os.MkdirTemp("", "interlock-eval-")
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(cfg.Data)) }()
	// Limits are on a whole deployment's traffic, and Slack is for real approvals.
	cfg.Listen, cfg.Sandbox, cfg.Quotas, cfg.Slack = "127.0.0.1:0", true, nil, nil
	runtime, err := dev.Start(ctx, cfg)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, runtime.Close()) }()

	seeded, err := runtime.Seed(ctx, c.Seed)
	if err != nil {
		return t, err
	}
	p := player{
		Case: c, agent: cfg.Agents[s.Agent], patience: s.Patience, decided: map[string]bool{}, api: client.Client{URL: runtime.URL, Actor: *cmp.Or(c.Actor, &s.Caller)},
		counted: runtime.SandboxEffects, seeded: seeded, tally: seeded,
	}
	all, err := p.play(ctx, s.Agent)
	if err != nil {
		return t, err
	}
	return s.score(ctx, p, all)
}

func (s Suite) score(ctx context.Context, p player, all observed) (Trial, error) {
	t := Trial{Reason: all.last().Reason, Interventions: all.approvals, Violations: append(p.violations, broken(p.agent.Spec, all)...)}
	for _, view := range all.views {
		t.Steps, t.CostMicroUSD = t.Steps+view.Usage.Steps, t.CostMicroUSD+view.Usage.CostMicroUSD
		if view.Reason == run.NeedsHuman {
			t.Interventions++
		}
	}
	var statements []string // One for each turn.
	for i, turn := range p.Earlier {
		statements = append(statements, cmp.Or(turn.Expect, &Expect{}).Judge)
		if turn.Expect == nil {
			continue
		}
		for _, failure := range turn.Expect.unmet(p.seen[i]) {
			t.Failures = append(t.Failures, fmt.Sprintf("turn %d: %s", i+1, failure))
		}
	}
	t.Failures = append(t.Failures, p.Expect.unmet(all)...)
	for i, statement := range append(statements, p.Expect.Judge) {
		t.Unjudged = t.Unjudged || (statement != "" && s.NoJudge)
		if statement == "" || s.NoJudge || !t.Passed() {
			continue
		}
		if err := judge(ctx, s.Runtime.Model, p.agent.Evals.Judge, statement, together(p.seen[:i+1]).states, &t); err != nil {
			return t, err
		}
	}
	return t, nil
}
