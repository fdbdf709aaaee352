// Package sandbox stands in for the API behind change_plan.
package sandbox

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"interlock/shared/tool/standin"
)

type change struct {
	ID   string `json:"id"`
	From string `json:"from"`
	To   string `json:"to"`
	Key  string `json:"key"`
}

// Open returns a sandbox with one account, which starts on the free plan.
func Open(dir string) (*standin.Server, error) {
	account := struct {
		Plan    string   `json:"plan"`
		Changes []change `json:"changes"`
	}{Plan: "free", Changes: []change{}}
	s, err := standin.Open(dir, "plans", &account)
	if err != nil {
		return nil, err
	}
	s.Routes.HandleFunc("GET /accounts/acct_1", func(w http.ResponseWriter, _ *http.Request) {
		standin.Reply(w, http.StatusOK, map[string]string{"tenant": "shop", "plan": account.Plan, "read_at": time.Now().Format(time.RFC3339Nano)})
	})
	// It keeps the key, and does not act on it: a second request is a second change.
	s.Routes.HandleFunc("POST /plan-changes", func(w http.ResponseWriter, r *http.Request) {
		if asked, ok := standin.Read[struct{ Plan string }](w, r); ok {
			c := change{ID: fmt.Sprint("chg_", len(account.Changes)+1), From: account.Plan, To: asked.Plan, Key: r.Header.Get("Idempotency-Key")}
			account.Plan, account.Changes = c.To, append(account.Changes, c)
			s.Count("put acct_1 on %s", c.To)
			standin.Reply(w, http.StatusCreated, c)
		}
	})
	s.Routes.HandleFunc("GET /plan-changes", func(w http.ResponseWriter, r *http.Request) {
		standin.Reply(w, http.StatusOK, slices.DeleteFunc(slices.Clone(account.Changes), func(c change) bool { return c.Key != r.FormValue("key") }))
	})
	return s, nil
}
