package main

import (
	"net/http/httptest"
	"testing"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
)

func TestAnOperatorSettlesWhatIsUncertain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stripe, err := sandbox.Open(dir)
	testkit.Must(t, err)
	server := httptest.NewServer(stripe)
	defer server.Close()
	cli := func(code int, fragment string, args ...string) []byte {
		t.Helper()
		return interlockWith(t, dir, demo.StripeEnv(server.URL), args, code, fragment)
	}
	stripe.Inject(sandbox.StoredError)
	id := testkit.Decode[run.View](t, cli(3, "needs_human", "run", "support", "Refund the mug", "--no-sandbox", "--json")).Effects[0].ID
	cli(0, id, "effects", "list", "--status", "uncertain")
	cli(4, "metadata.interlock_effect", "effects", "reconcile", id)
	cli(0, "denied_by_person", "effects", "resolve", id, "did-not-happen", "--reason", "Stripe has none.")
	cli(0, "no such effects", "effects", "list")
	cli(0, "final_answer", "run", "support", "Refund the mug", "--no-sandbox")
	if len(stripe.Refunds()) != 1 {
		t.Errorf("the sandbox has %+v", stripe.Refunds())
	}
}
