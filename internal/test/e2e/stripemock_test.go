//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/functions/tool-payments/payments"
	"interlock/functions/tool-refund/refund"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/state/decision"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
	"interlock/shared/tool/standin"
)

// startStripeMock runs Stripe's own mock, which checks each request against Stripe's specification and keeps no state.
func startStripeMock(t *testing.T) http.Handler {
	command := exec.CommandContext(t.Context(), os.Getenv("STRIPE_MOCK"), "-http-addr", "127.0.0.1:0", "-https-addr", "127.0.0.1:0")
	command.Env = testkit.Env()
	stdout, err := command.StdoutPipe()
	testkit.Must(t, err)
	if err := command.Start(); err != nil {
		t.Fatalf("STRIPE_MOCK must name stripe-mock, as it does under make e2e: %v", err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if address := regexp.MustCompile(`HTTP at address: (127\.0\.0\.1:\d+)`).FindStringSubmatch(lines.Text()); address != nil {
			go func() { _, _ = io.Copy(io.Discard, stdout) }()
			return forward(t, "http://"+address[1])
		}
	}
	t.Fatal("stripe-mock did not start")
	return nil
}

// complicate makes the mock's payment a disputed destination charge, which takes the most kinds of request.
func complicate(t *testing.T, answer *httptest.ResponseRecorder) {
	payment := testkit.Decode[map[string]any](t, answer.Body.Bytes())
	payment["latest_charge"] = map[string]any{"id": "ch_123", "disputed": true}
	payment["transfer_data"] = map[string]any{"destination": "acct_123"}
	answer.Header().Del("Content-Length")
	answer.Body = bytes.NewBufferString(testkit.Encode(t, payment))
}

func TestStripeMockAcceptsEveryRequest(t *testing.T) {
	mock := startStripeMock(t)
	var accepted []string
	loseAnswer := true
	front := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if r.Method == http.MethodPost && !bytes.Contains(body, []byte("reverse_transfer=true")) {
			t.Errorf("the transfer is not reversed: %s", body)
		}
		answer := httptest.NewRecorder()
		mock.ServeHTTP(answer, r)
		if answer.Code != http.StatusOK {
			t.Errorf("%s %s: %d %s", r.Method, r.URL, answer.Code, answer.Body)
		}
		if r.URL.Path == "/v1/payment_intents/pi_123" {
			complicate(t, answer)
		}
		accepted = append(accepted, r.Method+" "+r.URL.Path)
		if r.Method == http.MethodPost && loseAnswer {
			loseAnswer = false
			panic(http.ErrAbortHandler)
		}
		standin.Relay(w, answer)
	})
	send := func(wiring tool.Wiring) func(contract.Request) contract.Response {
		db := testkit.DB(t)
		function, err := tool.NewFunction(tool.Config{Ledger: db.Table("ledger"), Decisions: decision.New(db.Table("decisions")), Now: time.Now, Log: slog.Default()},
			rig.Wire(t, wiring, front, "STRIPE_API_BASE=$URL", "STRIPE_API_KEY=sk_test_123", "STRIPE_TENANT=shop")...)
		testkit.Must(t, err)
		return func(request contract.Request) contract.Response {
			request.Format, request.Actor, request.Call = contract.Format, demo.Customer(), "call"
			response, err := function.Handle(t.Context(), request)
			testkit.Must(t, err)
			return response
		}
	}

	// The mock's one payment has not been paid, so the harness would stop after prepare.
	toRefund := send(refund.Tools)
	request := contract.Request{Op: contract.Prepare, Tool: "refund_payment", Arguments: []byte(`{"payment_id":"pi_123","amount_minor":100,"currency":"usd","reason":"Ça & [b]=c"}`)}
	request.Op, request.Ticket = contract.Execute, toRefund(request).Prepared.Ticket
	lost, resent := toRefund(request), toRefund(request)
	compared := toRefund(contract.Request{Op: contract.List, Tool: "refund_payment", Period: &contract.Period{Since: time.Unix(1, 0), Until: time.Now(), Cursor: "re_1"}})
	listed := send(payments.Tools)(contract.Request{Op: contract.Execute, Tool: "list_payments", Arguments: []byte("{}")})
	look, create, find := []string{"GET /v1/payment_intents/pi_123", "GET /v1/refunds", "GET /v1/disputes"}, []string{"GET /v1/payment_intents/pi_123", "POST /v1/refunds"}, []string{"GET /v1/refunds"}
	want := slices.Concat(look, create, find, look, create, find, []string{"GET /v1/payment_intents"})
	if lost.Status != contract.Uncertain || !strings.Contains(string(resent.Output), `"refund_id":"re_`) || listed.Status != contract.Succeeded || compared.Comparison == nil || !slices.Equal(accepted, want) {
		t.Errorf("after %q, the tools gave %+v, %+v and %+v", accepted, lost, resent, listed)
	}

	t.Log("The mock does refuse what Stripe would.")
	wrong, answer := httptest.NewRequest(http.MethodPost, "/v1/refunds", strings.NewReader("payment_intent=pi_123&amount_minor=100")), httptest.NewRecorder()
	wrong.Header = http.Header{"Authorization": {"Bearer sk_test_123"}, "Content-Type": {"application/x-www-form-urlencoded"}}
	mock.ServeHTTP(answer, wrong)
	if answer.Code != http.StatusBadRequest {
		t.Errorf("got %d %s", answer.Code, answer.Body)
	}
}
