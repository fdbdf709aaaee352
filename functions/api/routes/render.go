package routes

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"

	"interlock/internal/domain/principal"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

type reply struct {
	status int
	body   any
}

func ok(body any) reply { return reply{http.StatusOK, body} }

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body) // The client may have gone.
}

// fail is the API's one error renderer.
func (a api) fail(w http.ResponseWriter, r *http.Request, err error) {
	cause := fault.From(err)
	status := statusOf(cause)
	if status >= http.StatusInternalServerError && r.Context().Err() == nil {
		a.Log.Error("request failed", "route", r.Pattern, "run_id", runOf(r), "error", err)
		a.Metrics.Count(a.now(), runOf(r), "ApiErrors")
	}
	if cause.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(cause.RetryAfter.Seconds()))))
	}
	reply{status, cause}.write(w)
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
	case "unauthenticated":
		return http.StatusUnauthorized
	case quota.CodeLimited:
		return http.StatusTooManyRequests
	case "self_approval", "not_an_approver", "not_an_operator", principal.CodeForbidden:
		return http.StatusForbidden
	case "method_not_allowed":
		return http.StatusMethodNotAllowed
	case "too_large":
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
