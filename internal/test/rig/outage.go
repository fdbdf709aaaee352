package rig

import (
	"io"
	"net/http"
	"sync/atomic"

	"interlock/shared/contract"
)

// Outage turns requests away before they reach a service, and counts them.
type Outage[Request any] struct {
	covers  atomic.Pointer[func(Request) bool]
	status  atomic.Int64
	refused atomic.Int64
}

// Begin answers with a status each request that covers picks, until End.
func (o *Outage[Request]) Begin(status int, covers func(Request) bool) {
	o.status.Store(int64(status))
	o.covers.Store(&covers)
}

// End lets every request through.
func (o *Outage[Request]) End() { o.covers.Store(nil) }

// Refused returns how many requests were turned away.
func (o *Outage[Request]) Refused() int { return int(o.refused.Load()) }

// statusFor is zero for a request that gets through.
func (o *Outage[Request]) statusFor(request Request) int {
	if covers := o.covers.Load(); covers == nil || !(*covers)(request) {
		return 0
	}
	o.refused.Add(1)
	return int(o.status.Load())
}

// Outages are those of the services that a rig's functions call.
type Outages struct {
	Bank   Outage[*http.Request]
	Lambda Outage[contract.Request]
}

func (r *Rig) serveBank(w http.ResponseWriter, request *http.Request) {
	if status := r.Outages.Bank.statusFor(request); status != 0 {
		w.WriteHeader(status)
		return
	}
	r.Bank.ServeHTTP(w, request)
}

// lambdaRefuses answers as the Invoke API does when it has not run the function.
func (r *Rig) lambdaRefuses(w http.ResponseWriter, request contract.Request) bool {
	status := r.Outages.Lambda.statusFor(request)
	if status == 0 {
		return false
	}
	kind := "ServiceException"
	if status == http.StatusTooManyRequests {
		kind = "TooManyRequestsException"
	}
	w.Header().Set("X-Amzn-Errortype", kind)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, `{"message":"a scripted error"}`)
	return true
}
