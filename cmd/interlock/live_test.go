//go:build live

package main

import (
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
)

// It needs Ollama, serving the model that LIVE_MODEL names.
func TestALiveModelRefundsOnceThroughAKill(t *testing.T) {
	const text = "Please refund 500 minor units of payment pi_mug. Its currency is gbp, and the reason is that it is chipped."
	dir := t.TempDir()
	stripe, err := sandbox.Open(dir)
	testkit.Must(t, err)
	stripeServer := httptest.NewServer(stripe)
	defer stripeServer.Close()
	start := func() (*demo.Server, client.Client) {
		env := testkit.Env(append(demo.StripeEnv(stripeServer.URL), asCLI)...)
		server, err := demo.StartServer(t.Context(), executable(t), env, dir, "--no-sandbox", "--model", "openai", "--model-name", os.Getenv("LIVE_MODEL"))
		testkit.Must(t, err)
		t.Cleanup(server.Kill)
		return server, client.Client{URL: server.URL, Actor: demo.Customer()}
	}

	stripe.Inject(sandbox.Hang)
	server, customer := start()
	view, err := customer.Create(t.Context(), "live", run.Body{Agent: "support", Input: text})
	for ; len(stripe.Refunds()) == 0; time.Sleep(20 * time.Millisecond) {
		testkit.Must(t, err)
		if view.Status == run.Done || view.Status == run.Waiting {
			t.Fatalf("the model made no refund: %s", testkit.Encode(t, view))
		}
		view, err = customer.Get(t.Context(), view.ID)
	}
	server.Kill()
	t.Logf("killed process %d, while the sandbox held back its answer to the refund", server.PID())

	_, customer = start()
	view, err = customer.Await(t.Context(), view.ID, run.Waiting)
	testkit.Must(t, err)
	t.Logf("the sandbox had %d requests and has %d refunds; the run is %s", stripe.Requests(), len(stripe.Refunds()), testkit.Encode(t, view))
	if len(stripe.Refunds()) != 1 || stripe.Requests() != 1 || view.Status != run.Done || len(view.Effects) != 1 {
		t.Error("want one request, one refund, and an ended run that lists it")
	}
	for _, action := range view.Actions {
		if action.Status == actions.Uncertain {
			t.Errorf("%s was not settled", action.Summary)
		}
	}
}
