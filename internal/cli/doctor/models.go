package doctor

import (
	"context"
	"slices"
	"strings"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
)

// checkModels spends a few tokens on each, since nothing short of a call shows that one would be answered.
func (e *exam) checkModels(ctx context.Context) {
	var ids []string
	for _, a := range e.Agents {
		ids = append(ids, a.Spec.Models()...)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		e.check(ctx, "model "+id, func(ctx context.Context) Finding { return e.greet(ctx, id) })
	}
}

func (e *exam) greet(ctx context.Context, id string) Finding {
	hello := model.Request{Model: id, System: "Answer in one word.", MaxTokens: 16, Messages: []model.Message{{Role: model.User, Blocks: []model.Block{{Text: "Hello."}}}}}
	if _, failure := bedrock.New(e.aws).Converse(ctx, hello); failure != nil {
		return failed(failure.Error, bedrock.Remedy(failure))
	}
	if strings.HasPrefix(id, "global.") {
		return fine("it answers your credentials, from any commercial Region; a profile such as us. or eu. stays in one geography")
	}
	return fine("it answers your credentials")
}
