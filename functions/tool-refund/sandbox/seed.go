package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/base/strict"
)

// seeded is a payment as an eval case gives it.
type seeded struct {
	ID          string `json:"id"`
	Amount      int64  `json:"amount"`
	Currency    string `json:"currency"`
	Description string `json:"description"`
	// Customer is the sandbox's own, and Tenant is "shop", unless they are given.
	Customer string `json:"customer"`
	Tenant   string `json:"tenant"`
	// Refunded has been refunded by hand, and Dispute is a status such as "needs_response".
	Refunded int64  `json:"refunded"`
	Dispute  string `json:"dispute"`
}

// Seed adds payments, until the process ends.
func (s *Stripe) Seed(seed json.RawMessage) error {
	var given struct {
		Payments []seeded `json:"payments"`
	}
	if err := strict.Decode(seed, &given); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range given.Payments {
		if _, taken := s.payment(p.ID); taken || p.ID == "" || p.Amount < 1 || len(p.Currency) != 3 || p.Refunded < 0 || p.Refunded > p.Amount {
			return fmt.Errorf(`the payment %q needs an "id" that the sandbox does not have, a "currency", and an "amount" of at least 1 and at least what is "refunded"`, p.ID)
		}
		currency := strings.ToLower(p.Currency)
		s.sold = append(s.sold, payment{ID: p.ID, Customer: cmp.Or(p.Customer, Customer), Amount: p.Amount, Currency: currency, Description: p.Description})
		s.changes[p.ID] = change{tenant: cmp.Or(p.Tenant, "shop"), dispute: p.Dispute}
		if p.Refunded > 0 {
			s.refunds = slices.Insert(s.refunds, 0, Refund{ID: "re_seeded_" + p.ID, PaymentIntent: p.ID, Amount: p.Refunded, Currency: currency, Status: "succeeded"})
		}
	}
	return nil
}
