package refund_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/functions/sweep/sweep"
	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/domain/books"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

// bookkeeper has made refunds of 1, 2 and so on, in minor units.
type bookkeeper struct {
	*shoprig.Rig
	t *testing.T
}

func keepBooks(t *testing.T, refunds int) bookkeeper {
	t.Parallel()
	b := bookkeeper{shoprig.New(t, rig.Config{Files: rig.Support("[refund_payment]", "")}), t}
	for start := 0; start < refunds; start += 25 {
		var calls []Block
		for n := start; n < min(start+25, refunds); n++ {
			calls = append(calls, rig.Refund("pi_chair", n+1))
		}
		b.Model.Play(Call(calls...))
		b.Run(rig.Request(fmt.Sprint(start)))
	}
	b.WantRefunds(refunds, refunds)
	return b
}

func (b bookkeeper) order(since time.Time) string {
	body := testkit.Encode(b.t, api.VerificationRequest{Since: since})
	return testkit.Decode[books.Verification](b.t, b.Want(rig.Operator(), "POST /v1/verifications", "", body, http.StatusAccepted, "")).ID
}

// want requires that a verification has ended with these differences, each as its kind and the downstream's ID.
func (b bookkeeper) want(id string, differences ...string) (v books.Verification) {
	b.t.Helper()
	var found []string
	operator := client.Client{URL: b.ServeAPI(), Actor: rig.Operator()}
	for page, err := range client.Pages(b.t.Context(), operator.Routes().GetVerification, api.VerificationQuery{ID: id, Page: api.Page{Limit: 1}}) {
		testkit.Must(b.t, err)
		v = page.Verification
		for _, d := range page.Found {
			found = append(found, string(d.Kind)+" "+d.DownstreamID)
		}
	}
	slices.Sort(found)
	if !v.Ended() || v.Differences != len(found) || !slices.Equal(found, differences) {
		b.t.Fatalf("%+v found %q, want %q", v, found, differences)
	}
	return v
}

func (b bookkeeper) verify(differences ...string) books.Verification {
	b.t.Helper()
	id := b.order(time.Now().Add(-time.Hour))
	b.Drain()
	return b.want(id, differences...)
}

func marked(id, key string) sandbox.Refund {
	return sandbox.Refund{ID: id, PaymentIntent: "pi_mug", Amount: 500, Currency: "gbp", Status: "succeeded", Metadata: map[string]string{"interlock_effect": key}}
}

func TestEachKindOfDifferenceIsFoundOnAnyPage(t *testing.T) {
	b := keepBooks(t, 110)
	if tally := b.verify().Tools["refund_payment"]; tally != (books.Tally{Ours: 110, Theirs: 110, Listed: true}) {
		t.Fatalf("it compared %+v", tally)
	}
	ledger := b.Ledger.Contents()
	b.Stripe.Tamper(func(refunds []sandbox.Refund) []sandbox.Refund {
		byHand, void, old := marked("re_by_hand", ""), marked("re_void", "unknown-0"), marked("re_old", "unknown-0")
		void.Status, old.Created = "failed", time.Now().Add(-2*time.Hour).Unix()
		refunds[104].Amount, refunds[3].Status = 9999, "canceled"
		planted := []sandbox.Refund{
			byHand, void, old, marked("re_extra", strings.Repeat("a", 32)+"-0"), marked("re_twice", refunds[7].IdempotencyKey), marked("re_near", refunds[8].IdempotencyKey+"x"),
		}
		return append(planted, refunds[1:]...)
	})
	b.verify("altered re_sandbox_105", "extra re_extra", "extra re_near", "extra re_twice", "missing re_sandbox_1", "missing re_sandbox_4")
	if b.Stripe.Requests() != 110 || b.Ledger.Contents() != ledger {
		t.Error("it wrote something")
	}
}

func TestARefundCountsInThePeriodInWhichItWasMade(t *testing.T) {
	b := keepBooks(t, 1)
	b.Deploy(map[string]string{"support/policy.cedar": ""})
	b.Model.Play(Call(rig.Refund("pi_mug", 100)))
	asked := b.WantWaiting(b.Run(rig.Request("late")))
	b.Clock.Skip(20 * time.Hour)
	b.Decide(asked, run.Approve)
	b.Settle(asked.RunID)
	b.Stripe.Tamper(func([]sandbox.Refund) []sandbox.Refund { return nil })
	id := b.order(b.Clock.Now().Add(-time.Hour))
	b.Drain()
	b.want(id, "missing re_sandbox_2")
}

func TestWhatAPersonSaidOfARefundIsVerifiedToo(t *testing.T) {
	b := keepBooks(t, 0)
	var keys []string
	for payment, answer := range map[string]string{"pi_mug": "happened", "pi_kettle": "did_not_happen"} {
		b.Stripe.Inject(sandbox.StoredError)
		b.Model.Play(Call(rig.Refund(payment, 100)))
		effect := b.Run(rig.Request(payment)).Effects[0]
		b.Want(rig.Operator(), "POST /v1/effects/"+effect.ID+"/resolve", "", `{"decision":"`+answer+`"}`, http.StatusAccepted, "")
		b.Drain()
		if answer != "happened" {
			keys = append(keys, effect.Key+"-0")
		}
	}
	b.Stripe.Tamper(func([]sandbox.Refund) []sandbox.Refund { return []sandbox.Refund{marked("re_late", keys[0])} })
	b.verify("extra re_late", "missing ")
}

func TestBooksThatCannotBeComparedDoNotBalance(t *testing.T) {
	b := keepBooks(t, 20)
	b.Outages.Lambda.Begin(http.StatusInternalServerError, func(contract.Request) bool { return true })
	if v := b.verify(); v.Balances() || v.Failed() != 21 || v.Tools["refund_payment"].Error == "" || b.Outages.Lambda.Refused() > 12*3 {
		t.Errorf("after %d requests it is %+v", b.Outages.Lambda.Refused(), v)
	}
}

func TestAToolThatIsNotSetUpRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	b := bookkeeper{shoprig.New(t, rig.Config{}, "STRIPE_API_KEY="), t}
	if v := b.verify(); !v.Balances() || v.Tools["refund_payment"].Listed {
		t.Errorf("it is %+v", v)
	}
}

func TestAVerificationOutlivesItsWorkers(t *testing.T) {
	b := keepBooks(t, 10)
	b.Stripe.Tamper(func(refunds []sandbox.Refund) []sandbox.Refund {
		return append(refunds[1:9], marked("re_extra", "unknown-0"))
	})
	for _, point := range []rig.Point{rig.BeforeCommit, rig.AfterCommit, rig.AfterInvoke} {
		id := b.order(time.Now().Add(-time.Hour))
		b.DieAt(point, 1)
		b.Drain()
		b.Sweep(6 * time.Minute)
		for bodies := b.Queue.Take(); len(bodies) > 0; bodies = b.Queue.Take() {
			for _, body := range bodies {
				short, cancel := context.WithTimeout(t.Context(), 30*time.Second) // There is time for one step, and it must then be handed over.
				b.DeliverWithin(short, body)
				cancel()
			}
		}
		if tally := b.want(id, "extra re_extra", "missing re_sandbox_1", "missing re_sandbox_10").Tools["refund_payment"]; tally.Ours != 10 || tally.Theirs != 9 {
			t.Errorf("it compared %+v", tally)
		}
	}
}

func TestTheDailyVerificationIsMadeOnceAndRaisesTheAlarm(t *testing.T) {
	b := keepBooks(t, 2)
	daily := func() string {
		for range 2 {
			_, err := b.Round().Handle(t.Context(), sweep.Event{Verify: true})
			testkit.Must(t, err)
			b.Drain()
		}
		return books.DailyID(b.Clock.Now())
	}
	b.want(daily())
	b.WantSums(map[string]float64{"BooksUnbalanced": 0})
	b.Stripe.Tamper(func(refunds []sandbox.Refund) []sandbox.Refund { return refunds[1:] })
	b.Clock.Skip(24 * time.Hour)
	b.want(daily(), "missing re_sandbox_1")
	b.WantSums(map[string]float64{"BooksUnbalanced": 1})

	b.Deliver(`{"wake":"ver_20200101T000000_daily"}`)
	if len(b.Queue.Dead()) != 1 {
		t.Error("a wake-up started another day's")
	}
}
