package doctor

import (
	"context"
	"slices"
	"strings"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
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
		return failed(failure.Error, modelRemedy(failure))
	}
	if strings.HasPrefix(id, "global.") {
		return fine("it answers your credentials, from any commercial Region; a profile such as us. or eu. stays in one geography")
	}
	return fine("it answers your credentials")
}

// modelRemedy tells the owner of an account what to do about a call that failed.
func modelRemedy(failure *model.Failure) string {
	switch failure.Error.Message {
	case bedrock.NoUseCaseForm:
		return "Fill it in on the model's page in the Bedrock console, or with aws bedrock put-use-case-for-model-access, and wait 15 minutes."
	case bedrock.SubscriptionPending:
		return "Try again in 15 minutes."
	case bedrock.PaymentRefused:
		return "Add one that Marketplace accepts in the Billing console, and call the model again."
	case bedrock.NoSubscription:
		return "The first call makes one, which TurnRole may not do. " +
			"Run this once with credentials that have aws-marketplace:Subscribe and aws-marketplace:ViewSubscriptions."
	case bedrock.OrganizationDenies:
		return `If that policy limits Regions, a global profile needs it to allow the aws:RequestedRegion "unspecified". ` +
			"Or pin a profile such as us. or eu. whose Regions it allows in agent.yaml, then run make generate and deploy."
	}
	switch {
	case failure.Error.Category == fault.NotFound:
		return "Pin a model that this region serves in the agent's agent.yaml, then run make generate and deploy."
	case failure.Kind == model.Final:
		return "Allow yourself bedrock:InvokeModel on the model, and on its profile if it has one. Its page in the Bedrock console shows whether the account may use it."
	case failure.Kind == model.Throttled:
		return "Try again. If it lasts, raise the model's quota in Service Quotas."
	default:
		return "Try again. A lack of capacity passes, and runs wait for it; a fallback_model would answer meanwhile."
	}
}
