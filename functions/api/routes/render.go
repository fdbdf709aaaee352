package routes

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"strconv"

	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

func render(w http.ResponseWriter, status int, body any) {
	setHeaders(w, "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

// fail is the API's one error renderer.
func (cfg Config) fail(w http.ResponseWriter, r *http.Request, err error) {
	cfg.report(r, err)
	cause := fault.From(err)
	if cause.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(cause.RetryAfter.Seconds()))))
	}
	render(w, statusOf(cause), cause)
}

// report logs and counts a failure that is ours.
func (cfg Config) report(r *http.Request, err error) {
	if statusOf(fault.From(err)) >= http.StatusInternalServerError && r.Context().Err() == nil {
		cfg.Log.Error("request failed", "route", r.Pattern, "run_id", runOf(r), "error", err)
		cfg.Metrics.Count(cfg.Now(), runOf(r), "ApiErrors")
	}
}

// runOf returns the run that a path names, or "". Anything else there is the caller's text.
func runOf(r *http.Request) string {
	if id := r.PathValue("id"); run.IsID(id) {
		return id
	}
	return run.IDFromEffect(r.PathValue("id"))
}

func statusOf(cause *fault.Error) int {
	byCode := map[string]int{
		fault.CodeUnauthenticated:  http.StatusUnauthorized,
		fault.CodeRateLimited:      http.StatusTooManyRequests,
		fault.CodeSelfApproval:     http.StatusForbidden,
		fault.CodeNotAnApprover:    http.StatusForbidden,
		fault.CodeNotTheRequester:  http.StatusForbidden,
		fault.CodeNotAnOperator:    http.StatusForbidden,
		fault.CodeMayNotActFor:     http.StatusForbidden,
		fault.CodeCrossOrigin:      http.StatusForbidden,
		fault.CodeMethodNotAllowed: http.StatusMethodNotAllowed,
		fault.CodeTooLarge:         http.StatusRequestEntityTooLarge,
	}
	byCategory := map[fault.Category]int{
		fault.Usage:          http.StatusBadRequest,
		fault.Validation:     http.StatusBadRequest,
		fault.NotFound:       http.StatusNotFound,
		fault.Conflict:       http.StatusConflict,
		fault.Infrastructure: http.StatusServiceUnavailable,
	}
	return cmp.Or(byCode[cause.Code], byCategory[cause.Category], http.StatusInternalServerError)
}
