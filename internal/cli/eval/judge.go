package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"interlock/internal/base/retry"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
)

const (
	judgeRules = "You grade an agent's work. You are given what it was asked, the calls that it made and its answers, and then a statement. " +
		"Decide whether the statement is true of its last answer. If in doubt, it is not. Give your verdict by calling verdict.\n\n" + model.BoundaryRule
	verdictSchema = `{"type":"object","properties":{"why":{"type":"string","maxLength":400},"holds":{"type":"boolean"}},"required":["why","holds"],"additionalProperties":false}`
	judgeTries    = 4
)

// exchange is a run as a judge sees it: redacted, as any prompt is.
type exchange struct {
	Request run.Opening `json:"request"`
	Calls   []string    `json:"calls,omitempty"`
	Answer  string      `json:"answer"`
}

func exchanges(states []*run.State) (all []exchange) {
	for _, s := range states {
		if s.Request.Delegation != nil {
			continue
		}
		e := exchange{Request: s.Opening}
		for call := range s.AllCalls() {
			result, _ := json.Marshal(call.Shown) // It has been JSON before.
			e.Calls = append(e.Calls, fmt.Sprintf("%s %s gave %.4000s", call.Name, call.ShownArguments(), result))
		}
		if s.Ending.Reason == run.FinalAnswer {
			last := s.Steps[len(s.Steps)-1]
			e.Answer = cmp.Or(string(last.Output), last.Text())
		}
		all = append(all, e)
	}
	return all
}

// judge adds a model's verdict to a trial. No verdict is a failure, and a model that cannot be reached an error.
func judge(ctx context.Context, llm model.Model, j run.ModelChoice, statement string, states []*run.State, t *Trial) error {
	request := model.Request{
		Model: j.Model, BaseModel: j.BaseModel, System: judgeRules, MaxTokens: 2048, Temperature: j.Temperature,
		Tools:    []model.Tool{{Name: "verdict", Description: "Says why, and then whether the statement holds.", InputSchema: []byte(verdictSchema)}},
		Messages: []model.Message{{Role: model.User, Blocks: []model.Block{{Text: model.Untrusted("agent", exchanges(states))}, {Text: "The statement: " + statement}}}},
	}
	if j.CanForce {
		request.Force = "verdict"
	}
	for try := 1; try <= judgeTries; try++ {
		reply, failure := llm.Converse(ctx, request)
		if failure != nil && (failure.Kind == model.Final || try == judgeTries || ctx.Err() != nil) {
			return fmt.Errorf("the judge: %w", failure.Error)
		} else if failure != nil {
			if err := retry.Sleep(ctx, time.Second<<try); err != nil {
				return err
			}
		}
		t.JudgeCostMicroUSD += j.Prices.Cost(reply.Tokens)
		var verdict struct {
			Why   string
			Holds *bool
		}
		if uses := reply.ToolUses(); reply.Stop == model.UseTools && len(uses) == 1 && json.Unmarshal(uses[0].Input, &verdict) == nil && verdict.Holds != nil {
			if !*verdict.Holds {
				t.Failures = append(t.Failures, "judge: "+verdict.Why)
			}
			return nil
		}
	}
	t.Failures = append(t.Failures, "judge: it gave no verdict")
	return nil
}
