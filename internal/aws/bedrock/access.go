package bedrock

import (
	"regexp"
	"slices"

	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

// obstacle is something that an account must have before it can call a model. Bedrock reports each as a plain 403 or 404.
type obstacle struct {
	words *regexp.Regexp
	// cause is for the caller of a run, and remedy for the account's owner.
	cause, remedy string
	passes        bool
}

var obstacles = []obstacle{
	{
		words:  regexp.MustCompile(`(?i)FTUFormNotFilled|use.case details`),
		cause:  "the account has not sent Anthropic's use-case form",
		remedy: "Fill it in on the model's page in the Bedrock console, or with aws bedrock put-use-case-for-model-access, and wait 15 minutes.",
	},
	{
		words:  regexp.MustCompile(`(?i)MPAgreementBeingCreated|subscription[^.]*(being processed|pending)`),
		cause:  "the account's subscription to the model is still being made",
		remedy: "Try again in 15 minutes.", passes: true,
	},
	{
		words:  regexp.MustCompile(`(?i)payment.instrument`),
		cause:  "AWS Marketplace has refused the account's means of payment",
		remedy: "Add one that Marketplace accepts in the Billing console, and call the model again.",
	},
	{
		words: regexp.MustCompile(`(?i)marketplace`),
		cause: "the account has no Marketplace subscription to the model",
		remedy: "The first call makes one, which TurnRole may not do. " +
			"Run this once with credentials that have aws-marketplace:Subscribe and aws-marketplace:ViewSubscriptions.",
	},
	{
		words: regexp.MustCompile(`(?i)service control policy`),
		cause: "a service control policy of the account's organization denies the model",
		remedy: `If that policy limits Regions, a global profile needs it to allow the aws:RequestedRegion "unspecified". ` +
			"Or pin a profile such as us. or eu. whose Regions it allows, in agent.yaml and in TurnRole.",
	},
}

// obstacleIn returns the failure that an error's code and message tell of, or nil.
func obstacleIn(text string) *model.Failure {
	i := slices.IndexFunc(obstacles, func(o obstacle) bool { return o.words.MatchString(text) })
	switch {
	case i < 0:
		return nil
	case obstacles[i].passes:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "%s", obstacles[i].cause)
	default:
		return fail(model.Final, fault.Infrastructure, "model_access_denied", "%s", obstacles[i].cause)
	}
}

// Remedy tells the owner of an account what to do about a call that failed.
func Remedy(failure *model.Failure) string {
	switch i := slices.IndexFunc(obstacles, func(o obstacle) bool { return o.cause == failure.Error.Message }); {
	case i >= 0:
		return obstacles[i].remedy
	case failure.Error.Category == fault.NotFound:
		return "Pin a model that this region serves, in the agent's agent.yaml and in TurnRole."
	case failure.Kind == model.Final:
		return "Allow yourself bedrock:InvokeModel on the model, and on its profile if it has one. Its page in the Bedrock console shows whether the account may use it."
	case failure.Kind == model.Throttled:
		return "Try again. If it lasts, raise the model's quota in Service Quotas."
	default:
		return "Try again. A lack of capacity passes, and runs wait for it; a fallback_model would answer meanwhile."
	}
}
