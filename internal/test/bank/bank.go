// Package bank is the downstream of the engine's tests: payments in memory, that can be refunded over HTTP and made to misbehave.
package bank

import (
	"fmt"
	"slices"
	"sync"
)

// Customer owns every payment but pi_lamp.
const Customer = "cus_sandbox"

// Fault is something that goes wrong with one request for a refund.
type Fault int

const (
	// None handles the request properly.
	None Fault = iota
	// DropRequest breaks the connection before doing anything.
	DropRequest
	// DropResponse makes the refund, and then breaks the connection.
	DropResponse
	// Throttle answers 429.
	Throttle
	// StoredError answers with an error, now and whenever the same key is used again.
	StoredError
	// FailRefund makes a refund whose status is "failed".
	FailRefund
	// PendRefund makes a refund whose status is "pending".
	PendRefund
)

// Payment is one that can be refunded.
type Payment struct {
	ID          string `json:"payment_id"`
	Amount      int64  `json:"amount_minor"`
	Refunded    int64  `json:"refunded_minor"`
	Currency    string `json:"currency"`
	Description string `json:"description"`
	Customer    string `json:"customer_id"`
	Tenant      string `json:"tenant"`
}

// Refund is one that the bank has made.
type Refund struct {
	ID      string `json:"refund_id"`
	Payment string `json:"payment_id"`
	Amount  int64  `json:"amount_minor"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Key     string `json:"key"`
}

// Bank is safe for concurrent use.
type Bank struct {
	mu       sync.Mutex
	payments []Payment
	refunds  []Refund
	// keys has the refund that each idempotency key made, or nil for a stored error.
	keys     map[string]*Refund
	faults   []Fault
	requests int
}

// New returns a bank with a few payments of the tenant "shop".
func New() *Bank {
	return &Bank{keys: map[string]*Refund{}, payments: []Payment{
		{"pi_mug", 1200, 0, "gbp", "Enamel mug", Customer, "shop"},
		{"pi_kettle", 4500, 0, "gbp", "Electric kettle", Customer, "shop"},
		{"pi_chair", 24000, 0, "gbp", "Office chair", Customer, "shop"},
		{"pi_poster", 1500, 0, "eur", "Framed poster", Customer, "shop"},
		{"pi_teapot", 3000, 0, "jpy", "Iron teapot", Customer, "shop"},
		{"pi_lamp", 3000, 0, "gbp", "Desk lamp", "cus_other", "shop"},
	}}
}

func (b *Bank) lock() (unlock func()) {
	b.mu.Lock()
	return b.mu.Unlock
}

// Sell gives Customer another payment.
func (b *Bank) Sell(id string, amount int64, currency string) { b.SellIn("shop", id, amount, currency) }

// SellIn is Sell in another tenant.
func (b *Bank) SellIn(tenant, id string, amount int64, currency string) {
	defer b.lock()()
	b.payments = append(b.payments, Payment{ID: id, Amount: amount, Currency: currency, Customer: Customer, Tenant: tenant})
}

// RefundByHand makes a refund behind the tools' backs.
func (b *Bank) RefundByHand(payment string, amount int64) {
	defer b.lock()()
	b.requests++
	b.refund(Refund{Payment: payment, Amount: amount, Status: "succeeded"})
}

// Inject queues faults, one for each coming request for a refund.
func (b *Bank) Inject(faults ...Fault) {
	defer b.lock()()
	b.faults = append(b.faults, faults...)
}

// ForgetKeys lets every idempotency key lapse.
func (b *Bank) ForgetKeys() {
	defer b.lock()()
	clear(b.keys)
}

// Move gives every refund of one status another.
func (b *Bank) Move(from, to string) {
	defer b.lock()()
	for i := range b.refunds {
		if b.refunds[i].Status == from {
			b.refunds[i].Status = to
		}
	}
}

// Refunds returns every refund, oldest first.
func (b *Bank) Refunds() []Refund {
	defer b.lock()()
	return slices.Clone(b.refunds)
}

// Requests counts the requests for a refund, so that a resend shows even if its key absorbed it.
func (b *Bank) Requests() int {
	defer b.lock()()
	return b.requests
}

func (b *Bank) refund(r Refund) Refund {
	r.ID = fmt.Sprint("re_sandbox_", len(b.refunds)+1)
	b.refunds = append(b.refunds, r)
	return r
}
