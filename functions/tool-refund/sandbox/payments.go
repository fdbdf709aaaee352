package sandbox

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

type payment struct {
	ID          string            `json:"id"`
	Customer    string            `json:"customer"`
	Amount      int64             `json:"amount"`
	Currency    string            `json:"currency"`
	Description string            `json:"description"`
	Status      string            `json:"status"`
	Created     int64             `json:"created"`
	Metadata    map[string]string `json:"metadata,omitempty"`

	AmountReceived int64     `json:"amount_received"`
	TransferData   *transfer `json:"transfer_data"`
	TransferGroup  string    `json:"transfer_group,omitempty"`
	LatestCharge   charge    `json:"latest_charge"`
}

type transfer struct {
	Destination string `json:"destination"`
}

type charge struct {
	AmountRefunded int64 `json:"amount_refunded"`
	Disputed       bool  `json:"disputed"`
}

type dispute struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

// Sell gives Customer another payment, which is marked with no tenant, until the process ends.
func (s *Stripe) Sell(id string, amount int64, currency string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sold = append(s.sold, payment{ID: id, Customer: Customer, Amount: amount, Currency: currency})
}

// payments returns every payment, newest first, with what has been refunded of each.
func (s *Stripe) payments() []payment {
	all := []payment{
		{ID: "pi_mug", Customer: Customer, Amount: 1200, Currency: "gbp", Description: "Enamel mug"},
		{ID: "pi_kettle", Customer: Customer, Amount: 4500, Currency: "gbp", Description: "Electric kettle"},
		{ID: "pi_chair", Customer: Customer, Amount: 24000, Currency: "gbp", Description: "Office chair"},
		{ID: "pi_poster", Customer: Customer, Amount: 1500, Currency: "eur", Description: "Framed poster"},
		{ID: "pi_lamp", Customer: "cus_other", Amount: 3000, Currency: "gbp", Description: "Desk lamp"},
		{ID: "pi_teapot", Customer: Customer, Amount: 3000, Currency: "jpy", Description: "Iron teapot"},
	}
	for i := range all {
		all[i].Metadata = map[string]string{"interlock_tenant": "shop"}
	}
	all = append(all, s.sold...)
	for i := range all {
		p := &all[i]
		p.Status, p.Created = "succeeded", time.Date(2026, time.March, 20-i, 12, 0, 0, 0, time.UTC).Unix()
		changed := s.changes[p.ID]
		p.AmountReceived = cmp.Or(changed.captured, p.Amount)
		p.TransferData, p.TransferGroup = changed.transfer, changed.group
		if changed.tenant != "" {
			p.Metadata = map[string]string{"interlock_tenant": changed.tenant}
		}
		p.LatestCharge.Disputed = changed.dispute != ""
		for _, refund := range s.refunds {
			if refund.PaymentIntent == p.ID && !refund.void() {
				p.LatestCharge.AmountRefunded += refund.Amount
			}
		}
	}
	return all
}

func (s *Stripe) payment(id string) (payment, bool) {
	for _, p := range s.payments() {
		if p.ID == id {
			return p, true
		}
	}
	return payment{}, false
}

func (s *Stripe) listPayments(r *http.Request) reply {
	customer := r.FormValue("customer")
	own := slices.DeleteFunc(s.payments(), func(p payment) bool { return customer != "" && p.Customer != customer })
	after := slices.IndexFunc(own, func(p payment) bool { return p.ID == r.FormValue("starting_after") })
	own = own[after+1:]
	size := min(len(own), limitOf(r))
	return reply{http.StatusOK, list[payment]{Data: own[:size], HasMore: size < len(own)}}
}

func (s *Stripe) getPayment(r *http.Request) reply {
	p, ok := s.payment(r.PathValue("id"))
	if !ok {
		return invalid(http.StatusNotFound, "resource_missing")
	}
	return reply{http.StatusOK, p}
}

func (s *Stripe) listDisputes(r *http.Request) reply {
	id := r.FormValue("payment_intent")
	page := list[dispute]{Data: []dispute{}}
	if status := s.changes[id].dispute; status != "" {
		page.Data = append(page.Data, dispute{ID: "dp_" + id, Status: status})
	}
	return reply{http.StatusOK, page}
}
