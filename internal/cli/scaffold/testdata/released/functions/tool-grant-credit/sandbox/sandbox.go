// Package sandbox stands in for the API behind grant_credit. The tests prove no more than it does, so keep it like the real one.
package sandbox

import (
	"fmt"
	"net/http"
	"slices"

	"interlock/shared/tool/standin"
)

type account struct {
	Tenant     string `json:"tenant"`
	CustomerID string `json:"customer_id"`
}

type credit struct {
	ID        string `json:"id"`
	AccountID string `json:"account_id"`
	Points    int64  `json:"points"`
	Key       string `json:"key"`
}

// Open returns a sandbox that keeps its credits in dir.
func Open(dir string) (*standin.Server, error) {
	accounts := map[string]account{"acct_1": {"shop", "cus_1"}, "acct_2": {"shop", "cus_2"}}
	credits := []credit{}
	s, err := standin.Open(dir, "grant_credit", &credits)
	if err != nil {
		return nil, err
	}
	s.Routes.HandleFunc("GET /accounts/{id}", func(w http.ResponseWriter, r *http.Request) {
		if found, exists := accounts[r.PathValue("id")]; exists {
			standin.Reply(w, http.StatusOK, found)
		} else {
			http.NotFound(w, r)
		}
	})
	// It keeps the key, and does not act on it: a second request is a second credit.
	s.Routes.HandleFunc("POST /credits", func(w http.ResponseWriter, r *http.Request) {
		if c, ok := standin.Read[credit](w, r); ok {
			c.ID, c.Key = fmt.Sprint("cr_", len(credits)+1), r.Header.Get("Idempotency-Key")
			credits = append(credits, c)
			s.Count("credited %d to %s", c.Points, c.AccountID)
			standin.Reply(w, http.StatusCreated, c)
		}
	})
	s.Routes.HandleFunc("GET /credits", func(w http.ResponseWriter, r *http.Request) {
		standin.Reply(w, http.StatusOK, slices.DeleteFunc(slices.Clone(credits), func(c credit) bool { return c.Key != r.FormValue("key") }))
	})
	return s, nil
}
