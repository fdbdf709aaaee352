package prompt

import (
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// providerPreamble allows for the instructions that a provider adds when there are tools.
const providerPreamble = 1000

// worstCase assumes a token for every byte that the model has not yet counted,
// the dearest input price, and the longest reply.
func (b Builder) worstCase(request model.Request, continues bool) run.Attempt {
	messages := model.Size(request.Messages)
	size := len(request.System) + messages
	for _, tool := range request.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
	}
	input := int64(size + providerPreamble + fileTokens(request.Messages))
	if n := len(b.State.Steps); continues && n > 0 && b.State.Steps[n-1].Tokens.Total() > 0 && b.State.Steps[n-1].Prefix == b.prefix() {
		last := b.State.Steps[n-1]
		input = last.Tokens.Total() + int64(max(0, size-last.PromptBytes))
	}
	prices := b.Spec.Prices
	prices.Input = max(prices.Input, prices.CacheWrite)
	tokens := model.Tokens{Input: input, Output: int64(request.MaxTokens)}
	return run.Attempt{Tokens: tokens.Total(), CostMicroUSD: prices.Cost(tokens), PromptBytes: size, MessageBytes: messages}
}

func (b Builder) unaffordable(attempt run.Attempt) *run.Ending {
	used, bounds := b.State.Usage, b.Spec.Bounds
	switch {
	case used.CostMicroUSD+attempt.CostMicroUSD > bounds.CostMicroUSD:
		return run.End(run.CostLimit, fault.Usage, "money_limit", "the next model call could take the run past $%g", float64(bounds.CostMicroUSD)/1e6)
	case used.Total()+used.UnconfirmedTokens+attempt.Tokens > bounds.Tokens:
		return run.End(run.CostLimit, fault.Usage, "token_limit", "the next model call could take the run past %d tokens", bounds.Tokens)
	default:
		return nil
	}
}
