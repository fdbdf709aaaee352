// Package shoprig is a rig with the sample shop in it, for the tests of the samples and of what is measured on them.
package shoprig

import (
	"slices"
	"testing"
	"testing/fstest"

	"interlock/agents"
	"interlock/functions/tool-articles/articles"
	articlessandbox "interlock/functions/tool-articles/sandbox"
	"interlock/functions/tool-payments/payments"
	"interlock/functions/tool-refund/refund"
	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// Rig has the shipped support agent and its tools, on their sandboxes.
type Rig struct {
	*rig.Rig
	Stripe *sandbox.Stripe
	t      testing.TB
}

// New deploys one. Each setting is NAME=value, for the Stripe tools.
func New(t testing.TB, cfg rig.Config, settings ...string) *Rig {
	stripe, err := sandbox.Open(t.TempDir())
	testkit.Must(t, err)
	library, err := articlessandbox.Open(t.TempDir())
	testkit.Must(t, err)
	settings = append(demo.StripeEnv("$URL"), settings...)
	cfg.NoBank, cfg.Base = true, Shipped(t, "support")
	cfg.Tools = slices.Concat(cfg.Tools, rig.Wire(t, payments.Tools, stripe, settings...), rig.Wire(t, refund.Tools, stripe, settings...),
		rig.Wire(t, articles.Tools, library, "KNOWLEDGE_BASE_ID=SANDBOX001"))
	return &Rig{rig.New(t, cfg), stripe, t}
}

// Shipped returns the files of a shipped agent.
func Shipped(t testing.TB, agent string) map[string]string { return rig.Files(t, agents.Files, agent) }

// Agents returns the shipped support agent and the price list, with some files replaced or added.
func Agents(t testing.TB, changes map[string]string) fstest.MapFS {
	return rig.Agents(t, Shipped(t, "support"), changes)
}

// WantRefunds requires so many refunds at the sandbox, from so many requests.
func (r *Rig) WantRefunds(refunds, requests int) {
	r.t.Helper()
	if got := r.Stripe.Refunds(); len(got) != refunds || r.Stripe.Requests() != requests {
		r.t.Fatalf("the sandbox has %d refunds from %d requests, want %d from %d: %+v", len(got), r.Stripe.Requests(), refunds, requests, got)
	}
}
