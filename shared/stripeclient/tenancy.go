package stripeclient

import (
	"cmp"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/tool"
)

const tenantMark = "interlock_tenant"

// tenantOf returns the tenant that a payment is marked with, or else the one that STRIPE_TENANT names. If it is empty, the payment is nobody's.
func tenantOf(env tool.Env, payment *stripe.PaymentIntent) string {
	return cmp.Or(payment.Metadata[tenantMark], strings.TrimSpace(env.Getenv("STRIPE_TENANT")))
}

// Own returns those of some payments that are the caller's tenant's. The caller must not learn
// that the rest exist, so only the log says when one was withheld for want of a mark.
func Own(env tool.Env, call tool.Call, payments ...*stripe.PaymentIntent) (own []*stripe.PaymentIntent) {
	unmarked := 0
	for _, payment := range payments {
		switch {
		case tenantOf(env, payment) == call.Actor.Tenant:
			own = append(own, payment)
		case payment.Metadata[tenantMark] == "":
			unmarked++
		}
	}
	if unmarked > 0 {
		call.Log().Warn("a Stripe payment has no tenant mark, and STRIPE_TENANT does not name the caller's tenant; set that, or the payment's metadata."+tenantMark,
			"tenant", call.Actor.Tenant, "payments", unmarked)
	}
	return own
}
