package eval

import (
	"context"
	"fmt"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/attest"
	"interlock/internal/local/dev"
	"interlock/shared/actor"
)

// Suite is one agent's cases, and what to run them on.
type Suite struct {
	// Runtime needs no address and no data folder.
	Runtime dev.Config
	Agent   string
	Caller  actor.Actor
	Cases   []Case
	Repeats int
	Jobs    int
	NoJudge bool
	// Patience is how long a run may be held by an outage. A run itself would wait for days.
	Patience time.Duration
}

// Fill gives a report the trials and the score of each of the agent's models. Each is tried alone,
// so that no outage has one answer for the other.
func (s Suite) Fill(ctx context.Context, report *Report, done func()) error {
	for i, alone := range onEachModel(s.Runtime.Agents[s.Agent]) {
		s.Runtime.Agents = maps.Clone(s.Runtime.Agents)
		s.Runtime.Agents[s.Agent] = alone
		trials, err := s.Run(ctx, done)
		switch {
		case err != nil && i > 0:
			return fmt.Errorf("on the fallback model, %w", err)
		case err != nil:
			return err
		case i > 0:
			report.FallbackTrials, report.Result.Fallback = trials, &attest.Fallback{Model: alone.Spec.Model, Score: Score(trials, s.Repeats)}
		default:
			report.Trials, report.Result.Score = trials, Score(trials, s.Repeats)
		}
	}
	return nil
}

// onEachModel returns an agent as it would be with only its pinned model, and then with only its fallback.
func onEachModel(a agent.Agent) []agent.Agent {
	fallback := a.Spec.Fallback
	a.Spec.Fallback, a.Mode = nil, "" // It is tried as it would be live.
	if fallback == nil {
		return []agent.Agent{a}
	}
	spare := a
	spare.Spec, spare.Provenance.ModelID = a.Spec.On(*fallback), fallback.Model
	return []agent.Agent{a, spare}
}

// Run returns the trials in order, and calls done after each.
func (s Suite) Run(ctx context.Context, done func()) ([]Trial, error) {
	trials := make([]Trial, len(s.Cases)*s.Repeats)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Jobs)
	for i := range trials {
		group.Go(func() (err error) {
			c := s.Cases[i/s.Repeats]
			err = ctx.Err()
			if err == nil {
				trials[i], err = s.trial(ctx, c)
			}
			if err != nil {
				return fmt.Errorf("the case %.80q could not be run: %w", c.ID, err)
			}
			trials[i].Case, trials[i].Repeat = c.ID, i%s.Repeats+1
			done()
			return nil
		})
	}
	return trials, group.Wait()
}

// Score sums trials up. A case passes only if every repeat of it does.
func Score(trials []Trial, repeats int) attest.Score {
	score, failed, passed := attest.Score{Repeats: repeats, Cases: map[string]bool{}}, map[string]bool{}, 0
	for _, t := range trials {
		if t.Passed() {
			passed++
		} else {
			failed[t.Case] = true
		}
		score.Cases[t.Case] = !failed[t.Case]
		score.Steps, score.CostUSD, score.Interventions = score.Steps+float64(t.Steps), score.CostUSD+float64(t.CostMicroUSD), score.Interventions+float64(t.Interventions)
	}
	n := float64(len(trials))
	score.PassK, score.Success = float64(len(score.Cases)-len(failed))/float64(len(score.Cases)), float64(passed)/n
	score.Steps, score.CostUSD, score.Interventions = score.Steps/n, score.CostUSD/1e6/n, score.Interventions/n
	return score
}
