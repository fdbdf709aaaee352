package refund_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/functions/tool-refund/sandbox"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/shared/contract"
)

func refunding(payment string, amount int, currency string) Response {
	return Call(Use("refund_payment", fmt.Sprintf(`{"payment_id":%q,"amount_minor":%d,"currency":%q,"reason":"r"}`, payment, amount, currency)))
}

func TestCurrenciesWithoutDecimals(t *testing.T) {
	r := shoprig.New(t, rig.Config{})
	r.Model.Play(refunding("pi_teapot", 1500, "JPY"))
	if asked := r.WantWaiting(r.Run(rig.Request("yen"))); !strings.Contains(asked.Preview, "Refund 1500 JPY of payment pi_teapot, of which 3000 JPY was paid") {
		t.Errorf("the approver is told %q", asked.Preview)
	}

	r.Deploy(rig.Support("[refund_payment]", ""))
	r.Stripe.Sell("pi_wool", 500000, "isk")
	for i, c := range []struct {
		call Response
		want string
	}{
		{refunding("pi_teapot", 150000, "jpy"), "only 3000 JPY"},
		{refunding("pi_teapot", 1000, "jpy"), `"amount":"1000 JPY"`},
		{refunding("pi_wool", 1250, "isk"), "no_such_amount"},
		{refunding("pi_wool", 125000, "isk"), `"amount":"1250 ISK"`},
	} {
		r.Model.Play(c.call)
		r.Run(rig.Request(fmt.Sprint(i)))
		r.WantResults(c.want)
	}
	if got := fmt.Sprint(r.Stripe.Effects()); got != "[refunded 1000 of pi_teapot refunded 125000 of pi_wool]" {
		t.Errorf("the sandbox has %s", got)
	}
}

func TestAPendingRefundIsAnEffectUntilItFails(t *testing.T) {
	r := shoprig.New(t, rig.Config{})
	ask := func(id string, amount int, want string) {
		t.Helper()
		r.Model.Play(refunding("pi_mug", amount, "gbp"))
		r.Run(rig.Request(id))
		r.WantResults(want)
	}
	r.Stripe.Inject(sandbox.PendRefund)
	ask("first", 1200, `"status":"pending"`)
	ask("repeat", 1200, "ALREADY_APPLIED")
	ask("more", 1, "amount_too_large")
	r.WantRefunds(1, 1)

	r.Stripe.FailPending()
	ask("after it failed", 1200, `"status":"succeeded"`)
	ask("repeat of that", 1200, "ALREADY_APPLIED")
	r.WantRefunds(2, 2)
	if len(r.Stripe.Effects()) != 1 {
		t.Errorf("the sandbox has %q", r.Stripe.Effects())
	}
}

func TestTheLookUpPagesThroughAPaymentsRefunds(t *testing.T) {
	t.Parallel()
	r := shoprig.New(t, rig.Config{})
	r.Model.Play(Call(rig.Refund("pi_kettle", 1000)))
	r.At(func(rig.Point) bool { return len(r.Stripe.Refunds()) > 0 })
	id := r.Send(rig.Request("a"))
	r.At(func(rig.Point) bool { return false })
	for range 150 { // Made outside the harness, and listed ahead of its own.
		request := httptest.NewRequest(http.MethodPost, "/v1/refunds", strings.NewReader("payment_intent=pi_kettle&amount=1"))
		request.Header = http.Header{"Authorization": {"Bearer " + sandbox.Key}, "Content-Type": {"application/x-www-form-urlencoded"}}
		r.Stripe.ServeHTTP(httptest.NewRecorder(), request)
	}
	r.Stripe.ForgetKeys()
	if effects := r.Settle(id).Effects; len(effects) != 1 || effects[0].Status != contract.Succeeded {
		t.Errorf("the effects are %+v", effects)
	}
	r.WantRefunds(151, 151)
}
