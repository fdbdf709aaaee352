package standin_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"interlock/shared/tool/standin"
)

// A sandbox plays your API, and counts each change that reaches it. A duplicate is the same line again, which is what the crash test looks for.
func ExampleOpen() {
	dir, err := os.MkdirTemp("", "sandbox")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	balances := map[string]int{}
	sandbox, err := standin.Open(dir, "accounts", &balances)
	if err != nil {
		panic(err)
	}
	sandbox.Routes.HandleFunc("POST /accounts/{id}/credits", func(w http.ResponseWriter, r *http.Request) {
		credit, ok := standin.Read[struct{ Points int }](w, r)
		if !ok {
			return
		}
		account := r.PathValue("id")
		balances[account] += credit.Points
		sandbox.Count("credit %d to %s", credit.Points, account)
		standin.Reply(w, http.StatusCreated, map[string]int{"balance": balances[account]})
	})

	for range 2 {
		answer := httptest.NewRecorder()
		sandbox.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/accounts/acct_1/credits", strings.NewReader(`{"points": 100}`)))
		fmt.Print(answer.Code, " ", answer.Body)
	}
	fmt.Printf("%q\n", sandbox.Effects())
	// Output:
	// 201 {"balance":100}
	// 201 {"balance":200}
	// ["credit 100 to acct_1" "credit 100 to acct_1"]
}
