package refund_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"interlock/functions/tool-refund/refund"
	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/state/decision"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// shop has the shipped policy, until permitAll replaces it.
type shop struct {
	*shoprig.Rig
	requests int
}

func openShop(t *testing.T) *shop { return &shop{Rig: shoprig.New(t, rig.Config{})} }

func (s *shop) permitAll() { s.Deploy(rig.Support("[refund_payment]", "")) }

func (s *shop) ask(call Response) run.View {
	s.requests++
	s.Model.Play(call)
	return s.Run(rig.Request(fmt.Sprint(s.requests)))
}

func (s *shop) want(payment string, amount int, result string) {
	s.ask(refunding(payment, amount, "gbp"))
	s.WantResults(result)
}

func TestARefundThatAPersonCanceledIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Stripe.Inject(sandbox.AwaitCustomer)
	s.want("pi_kettle", 1000, "requires_action")
	testkit.Must(t, s.Stripe.SetRefundStatus(s.Stripe.Refunds()[0].ID, "canceled"))

	s.want("pi_kettle", 1000, "refund_canceled")
	if asked := s.WantWaiting(s.ask(refunding("pi_kettle", 999, "gbp"))); !strings.Contains(asked.Preview, "canceled") {
		t.Errorf("the approver is told %q", asked.Preview)
	}
	s.permitAll()
	s.Clock.Skip(48 * time.Hour) // Past the window in which the ledger knows a repeat.
	s.want("pi_kettle", 1000, "refund_canceled")
	s.want("pi_kettle", 3501, "refund_canceled")
	s.WantRefunds(1, 1)
	s.want("pi_kettle", 3500, "SUCCEEDED")
}

func TestADisputedPaymentIsNotPaidBackTwice(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Stripe.Dispute("pi_mug", "won")
	if asked := s.WantWaiting(s.ask(refunding("pi_mug", 100, "gbp"))); !strings.Contains(asked.Preview, "disputed") {
		t.Errorf("the approver is told %q", asked.Preview)
	}
	s.permitAll()
	for _, status := range []string{"needs_response", "under_review", "lost", "a_status_of_the_future"} {
		s.Stripe.Dispute("pi_kettle", status)
		s.want("pi_kettle", 100, "payment_disputed")
	}
	s.WantRefunds(0, 0)
}

func TestOnlyWhatWasCapturedWasPaid(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Stripe.Capture("pi_kettle", 3000)
	s.want("pi_kettle", 4500, "only 30.00 GBP")
	s.WantRefunds(0, 0)
	s.ask(Call(Use("list_payments", "{}")))
	s.WantResults(`"amount":"30.00 GBP"`)
}

func TestADestinationChargeIsRefundedFromItsDestination(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Stripe.Transfer("pi_chair", "acct_maker")
	s.Stripe.Inject(sandbox.DropRequest) // The resend must have the same parameters.
	s.want("pi_chair", 100, "SUCCEEDED")
	s.want("pi_mug", 100, "SUCCEEDED")
	if made := s.Stripe.Refunds(); !made[0].ReversedTransfer || made[1].ReversedTransfer {
		t.Errorf("the sandbox has %+v", made)
	}
	if asked := s.WantWaiting(s.ask(refunding("pi_chair", 9000, "gbp"))); !strings.Contains(asked.Preview, "acct_maker") {
		t.Errorf("the approver is told %q", asked.Preview)
	}
}

func TestAnApproverIsToldOfSeparateTransfers(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Stripe.Group("pi_chair", "order-7")
	if asked := s.WantWaiting(s.ask(refunding("pi_chair", 9000, "gbp"))); !strings.Contains(asked.Preview, "No separate transfer is reversed") {
		t.Errorf("the approver is told %q", asked.Preview)
	}
}

func TestAStripeThatSaysLess(t *testing.T) {
	t.Parallel()
	for charge, refusal := range map[string]string{`null`: "", `"ch_1"`: "", `{"disputed":true}`: "payment_disputed"} {
		mock := http.NewServeMux()
		mock.HandleFunc("GET /v1/payment_intents/pi_1", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"id":"pi_1","amount":500,"currency":"gbp","status":"succeeded","latest_charge":`+charge+`}`)
		})
		mock.HandleFunc("GET /v1/refunds", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"data":[]}`) })
		db := testkit.DB(t)
		function, err := tool.NewFunction(tool.Config{Ledger: db.Table("ledger"), Decisions: decision.New(db.Table("decisions")), Now: time.Now, Log: slog.Default()},
			rig.Wire(t, refund.Tools, mock, "STRIPE_API_BASE=$URL", "STRIPE_API_KEY=sk_test_123", "STRIPE_TENANT=shop")...)
		testkit.Must(t, err)
		response, err := function.Handle(t.Context(), contract.Request{
			Format: contract.Format, Op: contract.Prepare, Tool: "refund_payment", Actor: demo.Customer(),
			Arguments: []byte(`{"payment_id":"pi_1","amount_minor":500,"currency":"gbp","reason":""}`),
		})
		testkit.Must(t, err)
		got := testkit.Encode(t, response)
		if !strings.Contains(got, `"paid_minor":500`) || !strings.Contains(got, refusal) || (response.Prepared.Predetermined == nil) != (refusal == "") {
			t.Errorf("with the charge %s, got %s", charge, got)
		}
	}
}
