package sandbox

import (
	"fmt"
	"slices"
)

// change is what has happened to a payment outside the tools. Like all in this file, it lasts until the process ends.
type change struct {
	captured int64
	dispute  string
	transfer *transfer
	group    string
	tenant   string
}

func (s *Stripe) change(paymentID string, edit func(*change)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.changes[paymentID]
	edit(&changed)
	s.changes[paymentID] = changed
}

// Mark sets a payment's metadata.interlock_tenant.
func (s *Stripe) Mark(paymentID, tenant string) {
	s.change(paymentID, func(c *change) { c.tenant = tenant })
}

// Capture has only part of a payment's amount collected.
func (s *Stripe) Capture(paymentID string, amount int64) {
	s.change(paymentID, func(c *change) { c.captured = amount })
}

// Dispute gives a payment a dispute with a status such as "needs_response" or "won". Like a bank debit, it can still be refunded.
func (s *Stripe) Dispute(paymentID, status string) {
	s.change(paymentID, func(c *change) { c.dispute = status })
}

// Transfer makes a payment a destination charge for a connected account.
func (s *Stripe) Transfer(paymentID, account string) {
	s.change(paymentID, func(c *change) { c.transfer = &transfer{Destination: account} })
}

// Group puts a payment in a transfer group, as a platform does that pays its sellers by separate transfers.
func (s *Stripe) Group(paymentID, group string) {
	s.change(paymentID, func(c *change) { c.group = group })
}

// SetRefundStatus moves a refund to a status such as "succeeded", "failed" or "canceled".
func (s *Stripe) SetRefundStatus(refundID, status string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.refunds, func(r Refund) bool { return r.ID == refundID })
	if i < 0 {
		return fmt.Errorf("the sandbox has no refund %q", refundID)
	}
	s.refunds[i].Status = status
	return nil
}

// Tamper has the refunds replaced by what a function makes of them.
func (s *Stripe) Tamper(edit func([]Refund) []Refund) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refunds = edit(s.refunds)
}

// FailPending has the bank turn down every pending refund.
func (s *Stripe) FailPending() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.refunds {
		if s.refunds[i].Status == "pending" {
			s.refunds[i].Status = "failed"
		}
	}
}
