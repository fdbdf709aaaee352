package bank

import (
	"cmp"
	"net/http"
	"slices"

	"interlock/shared/tool/standin"
)

// ServeHTTP serves GET /payments and /refunds, which take filters, and POST /refunds.
func (b *Bank) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer b.lock()()
	query := r.URL.Query()
	switch {
	case r.Method == http.MethodPost:
		b.post(w, r)
	case r.URL.Path == "/refunds":
		standin.Reply(w, http.StatusOK, slices.DeleteFunc(slices.Clone(b.refunds), func(r Refund) bool { return r.Key != query.Get("key") }))
	default:
		found := slices.DeleteFunc(slices.Clone(b.payments), func(p Payment) bool { return p.ID != query.Get("id") && p.Customer != query.Get("customer") })
		for i := range found {
			found[i].Refunded = b.refunded(found[i].ID)
		}
		standin.Reply(w, http.StatusOK, found)
	}
}

func (b *Bank) refunded(payment string) (total int64) {
	for _, refund := range b.refunds {
		if refund.Payment == payment && refund.Status != "failed" {
			total += refund.Amount
		}
	}
	return total
}

func (b *Bank) post(w http.ResponseWriter, r *http.Request) {
	b.requests++
	fault := None
	if len(b.faults) > 0 {
		fault, b.faults = b.faults[0], b.faults[1:]
	}
	wanted, ok := standin.Read[Refund](w, r)
	key := r.Header.Get("Idempotency-Key")
	first, replay := b.keys[key]
	switch {
	case !ok:
		return
	case fault == DropRequest:
		panic(http.ErrAbortHandler)
	case fault == Throttle:
		w.WriteHeader(http.StatusTooManyRequests)
		return
	case fault == StoredError, replay && first == nil:
		b.keys[key] = nil
		standin.Reply(w, http.StatusOK, Refund{Status: map[bool]string{false: storedError, true: replayedError}[replay]})
		return
	case !replay:
		wanted.Key, wanted.Status = key, cmp.Or(map[Fault]string{FailRefund: "failed", PendRefund: "pending"}[fault], "succeeded")
		first = new(b.refund(wanted))
		b.keys[key] = first
	}
	if fault == DropResponse {
		panic(http.ErrAbortHandler)
	}
	standin.Reply(w, http.StatusOK, first)
}

// These stand in a refund's status for an error that the bank gives to every request under a key.
const storedError, replayedError = "error", "replayed_error"
