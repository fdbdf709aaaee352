package sandbox

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (s *Stripe) listRefunds(r *http.Request) reply {
	limit := limitOf(r)
	page := list[Refund]{Data: []Refund{}}
	after := r.FormValue("starting_after")
	for _, refund := range slices.Backward(s.refunds) {
		switch {
		case after != "":
			if refund.ID == after {
				after = ""
			}
		case r.Form.Has("payment_intent") && refund.PaymentIntent != r.FormValue("payment_intent"), !inPeriod(refund.Created, r):
		case len(page.Data) >= limit:
			page.HasMore = true
		default:
			page.Data = append(page.Data, refund)
		}
	}
	return reply{http.StatusOK, page}
}

func inPeriod(created int64, r *http.Request) bool {
	from, _ := strconv.ParseInt(r.FormValue("created[gte]"), 10, 64) // Without one, it is zero.
	before, err := strconv.ParseInt(r.FormValue("created[lt]"), 10, 64)
	return created == 0 || (created >= from && (err != nil || created < before))
}

func (s *Stripe) postRefund(w http.ResponseWriter, r *http.Request) {
	wanted := parseRefund(r)
	s.mu.Lock()
	s.requests++
	fault := None
	if len(s.faults) > 0 {
		fault, s.faults = s.faults[0], s.faults[1:]
	}
	var answer reply
	if _, replay := s.keys[wanted.IdempotencyKey]; replay && fault != Throttle {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	if fault != DropRequest {
		answer = s.createRefund(wanted, fault)
	}
	s.mu.Unlock()

	if fault == Hang {
		<-r.Context().Done()
	}
	if fault == DropRequest || fault == DropResponse || fault == Hang {
		panic(http.ErrAbortHandler)
	}
	answer.write(w)
}

func parseRefund(r *http.Request) Refund {
	amount, _ := strconv.ParseInt(r.PostFormValue("amount"), 10, 64) // Zero is refused later.
	refund := Refund{
		PaymentIntent: r.PostFormValue("payment_intent"), Amount: amount,
		Metadata: map[string]string{}, IdempotencyKey: r.Header.Get("Idempotency-Key"),
		ReversedTransfer: r.PostFormValue("reverse_transfer") == "true",
	}
	for field := range r.PostForm {
		if name, ok := strings.CutPrefix(field, "metadata["); ok {
			refund.Metadata[strings.TrimSuffix(name, "]")] = r.PostFormValue(field)
		}
	}
	return refund
}

func (s *Stripe) createRefund(refund Refund, fault Fault) reply {
	first, replay := s.keys[refund.IdempotencyKey]
	p, exists := s.payment(refund.PaymentIntent)
	switch {
	case fault == Throttle:
		return invalid(http.StatusTooManyRequests, "rate_limit")
	case fault == StoredError, replay && first == nil:
		s.keys[refund.IdempotencyKey] = nil
		return failure(http.StatusInternalServerError, "api_error", "internal")
	case replay && (first.Amount != refund.Amount || first.PaymentIntent != refund.PaymentIntent ||
		first.ReversedTransfer != refund.ReversedTransfer || !maps.Equal(first.Metadata, refund.Metadata)):
		return failure(http.StatusBadRequest, "idempotency_error", "other_parameters")
	case replay:
		return reply{http.StatusOK, first}
	case !exists:
		return invalid(http.StatusNotFound, "resource_missing")
	case refund.ReversedTransfer && p.TransferData == nil:
		return invalid(http.StatusBadRequest, "no_transfer")
	case p.LatestCharge.AmountRefunded == p.AmountReceived:
		return invalid(http.StatusBadRequest, "charge_already_refunded")
	case refund.Amount < 1 || refund.Amount > p.AmountReceived-p.LatestCharge.AmountRefunded:
		return invalid(http.StatusBadRequest, "parameter_invalid_integer")
	}
	refund.ID, refund.Currency, refund.Status = fmt.Sprintf("re_sandbox_%d", len(s.refunds)+1), p.Currency, "succeeded"
	refund.Created = time.Now().Unix()
	if status, faulty := map[Fault]string{FailRefund: "failed", PendRefund: "pending", AwaitCustomer: "requires_action"}[fault]; faulty {
		refund.Status = status
	}
	if err := s.keep(refund); err != nil {
		return failure(http.StatusServiceUnavailable, "api_error", "cannot_save")
	}
	return reply{http.StatusOK, refund}
}
