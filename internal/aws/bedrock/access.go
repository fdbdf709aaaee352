package bedrock

import (
	"regexp"
	"slices"

	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

// These are the messages of the failures that only the account's owner can mend, or wait out.
const (
	NoUseCaseForm       = "the account has not sent Anthropic's use-case form"
	SubscriptionPending = "the account's subscription to the model is still being made"
	PaymentRefused      = "AWS Marketplace has refused the account's means of payment"
	NoSubscription      = "the account has no Marketplace subscription to the model"
	OrganizationDenies  = "a service control policy of the account's organization denies the model"
)

// obstacle is something that an account must have before it can call a model. Bedrock reports each as a plain 403 or 404.
type obstacle struct {
	words *regexp.Regexp
	cause string
}

var obstacles = []obstacle{
	{regexp.MustCompile(`(?i)FTUFormNotFilled|use.case details`), NoUseCaseForm},
	{regexp.MustCompile(`(?i)MPAgreementBeingCreated|subscription[^.]*(being processed|pending)`), SubscriptionPending},
	{regexp.MustCompile(`(?i)payment.instrument`), PaymentRefused},
	{regexp.MustCompile(`(?i)marketplace`), NoSubscription},
	{regexp.MustCompile(`(?i)service control policy`), OrganizationDenies},
}

// obstacleIn returns the failure that an error's code and message tell of, or nil.
func obstacleIn(text string) *model.Failure {
	i := slices.IndexFunc(obstacles, func(o obstacle) bool { return o.words.MatchString(text) })
	switch {
	case i < 0:
		return nil
	case obstacles[i].cause == SubscriptionPending:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "%s", obstacles[i].cause)
	default:
		return fail(model.Final, fault.Infrastructure, "model_access_denied", "%s", obstacles[i].cause)
	}
}
