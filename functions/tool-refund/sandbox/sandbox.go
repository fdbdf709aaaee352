// Package sandbox stands in for the part of Stripe's API that the payment tools
// use. It is not Stripe, and no money moves.
package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// The keys that the sandbox accepts, and the customer who owns most of its payments.
const (
	Key         = "sk_test_sandbox"
	ReadOnlyKey = "rk_test_sandbox"
	Customer    = "cus_sandbox"
)

// Fault is something that goes wrong with one request to create a refund.
type Fault int

const (
	// None handles the request properly.
	None Fault = iota
	// DropRequest breaks the connection before doing anything.
	DropRequest
	// DropResponse makes the refund, then breaks the connection.
	DropResponse
	// Hang makes the refund and never answers.
	Hang
	// Throttle answers 429.
	Throttle
	// StoredError answers 500, now and whenever the same key is used again.
	StoredError
	// FailRefund makes a refund whose status is "failed".
	FailRefund
	// PendRefund makes a refund whose status is "pending".
	PendRefund
	// AwaitCustomer makes a refund whose status is "requires_action".
	AwaitCustomer
)

// Refund is a refund that the sandbox made.
type Refund struct {
	ID            string `json:"id"`
	PaymentIntent string `json:"payment_intent"`
	Amount        int64  `json:"amount"`
	Currency      string `json:"currency"`
	Status        string `json:"status"`
	// Created is zero on one that was stored with no time, which is then in every period.
	Created        int64             `json:"created,omitempty"`
	Metadata       map[string]string `json:"metadata"`
	IdempotencyKey string            `json:"sandbox_idempotency_key"`
	// ReversedTransfer is set if the money was taken back from a connected account.
	ReversedTransfer bool `json:"sandbox_reversed_transfer,omitempty"`
}

// void reports whether the refund will move no money.
func (r Refund) void() bool { return r.Status == "failed" || r.Status == "canceled" }

// Stripe is the sandbox's state and its HTTP handler.
type Stripe struct {
	http.Handler
	path string

	mu      sync.Mutex
	sold    []payment
	changes map[string]change
	refunds []Refund
	// keys maps an idempotency key to its refund, or to nil for a stored 500.
	keys     map[string]*Refund
	faults   []Fault
	requests int
}

// Open returns a sandbox that keeps its refunds in dir.
func Open(dir string) (*Stripe, error) {
	path := filepath.Join(dir, "sandbox-refunds.jsonl")
	s := &Stripe{path: path, keys: map[string]*Refund{}, changes: map[string]change{}}
	s.Handler = s.routes()
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(data) {
		var refund Refund
		if err := json.Unmarshal(line, &refund); err != nil {
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		}
		s.remember(refund)
	}
	return s, nil
}

// Inject queues faults, one for each coming request to create a refund.
func (s *Stripe) Inject(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, faults...)
}

// ForgetKeys does what Stripe does after 24 hours.
func (s *Stripe) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.keys)
}

// Refunds returns every refund made, oldest first.
func (s *Stripe) Refunds() []Refund {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refunds)
}

// Effects has a line for each refund that has neither failed nor been canceled.
func (s *Stripe) Effects() []string {
	effects := []string{}
	for _, refund := range s.Refunds() {
		if !refund.void() {
			effects = append(effects, fmt.Sprintf("refunded %d of %s", refund.Amount, refund.PaymentIntent))
		}
	}
	return effects
}

// Requests counts requests to create a refund, so that a resend shows even if its key absorbed it.
func (s *Stripe) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *Stripe) remember(refund Refund) {
	s.refunds = append(s.refunds, refund)
	if refund.IdempotencyKey != "" {
		s.keys[refund.IdempotencyKey] = &refund
	}
}

func (s *Stripe) keep(refund Refund) error {
	file, err := os.OpenFile(s.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(refund), file.Close()); err != nil {
		return err
	}
	s.remember(refund)
	return nil
}
