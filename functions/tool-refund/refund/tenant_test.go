package refund_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"interlock/functions/tool-payments/payments"
	"interlock/functions/tool-refund/refund"
	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/local/bolt"
	"interlock/internal/local/clock"
	"interlock/internal/state/decision"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

const unmarked = "pi_unmarked"

// account is one Stripe account and one ledger, under tools whose STRIPE_TENANT can change.
type account struct {
	t      *testing.T
	stripe *sandbox.Stripe
	db     *bolt.DB
	clock  clock.Clock
	log    strings.Builder
	// functions are by the name of their tool.
	functions map[string]*tool.Function
}

func openAccount(t *testing.T, named string) *account {
	stripe, err := sandbox.Open(t.TempDir())
	testkit.Must(t, err)
	stripe.Sell(unmarked, 5000, "gbp")
	a := &account{t: t, stripe: stripe, db: testkit.DB(t)}
	a.name(named)
	return a
}

func (a *account) name(tenant string) {
	settings := append(demo.StripeEnv("$URL"), "STRIPE_TENANT="+tenant)
	ports := tool.Config{
		Ledger: a.db.Table("ledger"), Decisions: decision.New(a.db.Table("decisions")), Now: a.clock.Now, Log: slog.New(slog.NewTextHandler(&a.log, nil)),
	}
	a.functions = map[string]*tool.Function{}
	for name, wiring := range map[string]tool.Wiring{"refund_payment": refund.Tools, "list_payments": payments.Tools} {
		function, err := tool.NewFunction(ports, rig.Wire(a.t, wiring, a.stripe, settings...)...)
		testkit.Must(a.t, err)
		a.functions[name] = function
	}
}

func requestOf(tenant, name, arguments string) contract.Request {
	caller := demo.Customer()
	caller.Tenant = tenant
	return contract.Request{Format: contract.Format, Tool: name, Actor: caller, Call: "run_" + tenant + "/1", Arguments: []byte(arguments)}
}

func (a *account) send(op contract.Op, request contract.Request) contract.Response {
	request.Op = op
	response, err := a.functions[request.Tool].Handle(a.t.Context(), request)
	testkit.Must(a.t, err)
	return response
}

func (a *account) list(tenant string) string {
	return string(a.send(contract.Execute, requestOf(tenant, "list_payments", "{}")).Output)
}

// prepare returns a request that has a ticket unless it was refused.
func (a *account) prepare(tenant, payment string) (contract.Request, contract.Response) {
	request := requestOf(tenant, "refund_payment", fmt.Sprintf(`{"payment_id":%q,"amount_minor":700,"currency":"gbp","reason":"r"}`, payment))
	response := a.send(contract.Prepare, request)
	if response.Prepared != nil {
		request.Ticket = response.Prepared.Ticket
	}
	return request, response
}

func TestAPaymentHasAtMostOneTenant(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ named, mark, owner string }{
		"no mark and no setting":      {"", "", ""},
		"no mark":                     {" bank\n", "", "bank"},
		"a setting that names nobody": {"shop,bank", "", ""},
		"a mark and no setting":       {"", "shop", "shop"},
		"a mark beats the setting":    {"bank", "shop", "shop"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := openAccount(t, c.named)
			a.stripe.Mark(unmarked, c.mark)
			for _, tenant := range []string{"shop", "bank", "Bank"} {
				owns, before := tenant == c.owner, len(a.stripe.Effects())
				if listed := a.list(tenant); strings.Contains(listed, unmarked) != owns {
					t.Errorf("%s was shown %s", tenant, listed)
				}
				request, response := a.prepare(tenant, unmarked)
				if request.Ticket != nil {
					a.send(contract.Execute, request)
				}
				if refunded := len(a.stripe.Effects()) > before; refunded != owns {
					t.Errorf("after %s asked, Stripe has %q", tenant, a.stripe.Effects())
				}
				_, missing := a.prepare(tenant, "pi_missing")
				if got := testkit.Encode(t, response); !owns && got != testkit.Encode(t, missing) {
					t.Errorf("%s can tell that the payment exists, from %s", tenant, got)
				}
			}
		})
	}
}

func TestTheLogSaysWhyAnUnmarkedPaymentWasWithheld(t *testing.T) {
	t.Parallel()
	a := openAccount(t, "")
	a.stripe.Sell("pi_another", 100, "gbp")
	a.list("shop")
	a.prepare("shop", unmarked)
	a.prepare("bank", "pi_mug") // This one is marked.
	if log := a.log.String(); strings.Count(log, "STRIPE_TENANT") != 2 || strings.Count(log, "run_id=run_shop") != 2 {
		t.Errorf("the log has %q", log)
	}
}

func TestARefundIsNotSentOnceThePaymentIsAnothers(t *testing.T) {
	t.Parallel()
	a := openAccount(t, "shop")
	request, _ := a.prepare("shop", unmarked)
	a.name("bank")
	if response := a.send(contract.Execute, request); response.Status != contract.Rejected || a.stripe.Requests() != 0 {
		t.Errorf("got %s, and Stripe has %q", testkit.Encode(t, response), a.stripe.Effects())
	}
}

// The release before STRIPE_TENANT left such entries, whose tickets have no situation.
func TestARefundInFlightIsSettledAfterItsPaymentBecomesNobodys(t *testing.T) {
	t.Parallel()
	for fault, want := range map[sandbox.Fault]string{sandbox.DropResponse: `"refund_id":"re_sandbox_1"`, sandbox.DropRequest: "not_applied"} {
		a := openAccount(t, "shop")
		request, _ := a.prepare("shop", unmarked)
		request.Ticket.Situation = ""
		a.stripe.Inject(fault)
		if response := a.send(contract.Execute, request); response.Status != contract.Uncertain {
			t.Fatalf("the first attempt gave %s", response.Status)
		}
		a.name("")
		a.send(contract.Execute, request)
		a.clock.Skip(3 * time.Minute)
		if got := testkit.Encode(t, a.send(contract.Execute, request)); !strings.Contains(got, want) || a.stripe.Requests() != 1 {
			t.Errorf("after %d requests got %s, want %s", a.stripe.Requests(), got, want)
		}
	}
}

func TestOtherTenantsPaymentsTakeNoRoomInAList(t *testing.T) {
	t.Parallel()
	a := openAccount(t, "bank")
	for i := range 150 {
		a.stripe.Sell(fmt.Sprint("pi_", i), 100, "gbp")
	}
	a.stripe.Mark("pi_149", "shop")
	if listed := a.list("shop"); !strings.Contains(listed, `"pi_149"`) || !strings.Contains(listed, `"has_more":false`) {
		t.Errorf("shop was shown %s", listed)
	}
	if listed := a.list("bank"); strings.Count(listed, "payment_id") != 100 || !strings.Contains(listed, `"has_more":true`) {
		t.Errorf("bank was shown %d payments", strings.Count(listed, "payment_id"))
	}
}
