package routes

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"

	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

func render(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

// fail is the API's one error renderer.
func (cfg Config) fail(w http.ResponseWriter, r *http.Request, err error) {
	cause := fault.From(err)
	status := statusOf(cause)
	if status >= http.StatusInternalServerError && r.Context().Err() == nil {
		cfg.Log.Error("request failed", "route", r.Pattern, "run_id", runOf(r), "error", err)
		cfg.Metrics.Count(cfg.Now(), runOf(r), "ApiErrors")
	}
	if cause.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(cause.RetryAfter.Seconds()))))
	}
	render(w, status, cause)
}

// runOf returns the run that a path names, or "". Anything else there is the caller's text.
func runOf(r *http.Request) string {
	if id := r.PathValue("id"); run.IsID(id) {
		return id
	}
	return run.IDFromEffect(r.PathValue("id"))
}

func statusOf(cause *fault.Error) int {
	switch cause.Code {
	case fault.CodeUnauthenticated:
		return http.StatusUnauthorized
	case fault.CodeRateLimited:
		return http.StatusTooManyRequests
	case fault.CodeSelfApproval, fault.CodeNotAnApprover, fault.CodeNotAnOperator, fault.CodeMayNotActFor:
		return http.StatusForbidden
	case fault.CodeMethodNotAllowed:
		return http.StatusMethodNotAllowed
	case fault.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	}
	switch cause.Category {
	case fault.Usage, fault.Validation:
		return http.StatusBadRequest
	case fault.NotFound:
		return http.StatusNotFound
	case fault.Conflict:
		return http.StatusConflict
	case fault.Infrastructure:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}
