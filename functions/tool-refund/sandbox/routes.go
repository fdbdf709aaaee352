package sandbox

import (
	"net/http"
	"strconv"

	"interlock/shared/tool/standin"
)

// reply is a status and a body to encode.
type reply struct {
	status int
	body   any
}

type list[T any] struct {
	Data    []T  `json:"data"`
	HasMore bool `json:"has_more"`
}

// limitOf is the size of the page that a request asks for.
func limitOf(r *http.Request) int {
	limit, err := strconv.Atoi(r.FormValue("limit"))
	if err != nil || limit < 1 {
		return 10
	}
	return limit
}

func failure(status int, kind, code string) reply {
	return reply{status, map[string]map[string]string{"error": {"type": kind, "code": code, "message": "sandbox: " + code}}}
}

func invalid(status int, code string) reply { return failure(status, "invalid_request_error", code) }

func (r reply) write(w http.ResponseWriter) { standin.Reply(w, r.status, r.body) }

func (s *Stripe) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, read := range map[string]func(*http.Request) reply{
		"GET /v1/payment_intents":      s.listPayments,
		"GET /v1/payment_intents/{id}": s.getPayment,
		"GET /v1/refunds":              s.listRefunds,
		"GET /v1/disputes":             s.listDisputes,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			read(r).write(w)
		})
	}
	mux.HandleFunc("POST /v1/refunds", s.postRefund)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch key := r.Header.Get("Authorization"); {
		case key == "Bearer "+Key, key == "Bearer "+ReadOnlyKey && r.Method == http.MethodGet:
			mux.ServeHTTP(w, r)
		case key == "Bearer "+ReadOnlyKey:
			invalid(http.StatusForbidden, "read_only_key").write(w)
		default:
			invalid(http.StatusUnauthorized, "unknown_key").write(w)
		}
	})
}
