package eval

import (
	"cmp"
	"context"
	"errors"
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

	p := player{Case: c, agent: cfg.Agents[s.Agent], patience: s.Patience, decided: map[string]bool{}, api: client.Client{URL: runtime.URL, Actor: *cmp.Or(c.Actor, &s.Caller)}}
	if err := p.play(ctx, s.Agent); err != nil {
		return t, err
	}
	p.downstream, err = runtime.SandboxEffects(ctx)
	if err != nil {
		return t, err
	}
	t = Trial{Reason: p.last().Reason, Interventions: p.approvals, Failures: c.Expect.unmet(p.observed), Violations: append(p.violations, broken(p.agent.Spec, p.observed)...)}
	for _, view := range p.views {
		t.Steps, t.CostMicroUSD = t.Steps+view.Usage.Steps, t.CostMicroUSD+view.Usage.CostMicroUSD
		if view.Reason == run.NeedsHuman {
			t.Interventions++
		}
	}
	t.Unjudged = c.Expect.Judge != "" && s.NoJudge
	if c.Expect.Judge != "" && !s.NoJudge && t.Passed() {
		err = judge(ctx, cfg.Model, p.agent.Evals.Judge, c.Expect.Judge, p.states, &t)
	}
	return t, err
}
