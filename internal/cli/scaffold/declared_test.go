//go:build prove

package scaffold_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"interlock/internal/test/clone"
	"interlock/shared/tool/standin"
)

type record struct {
	ID        string         `json:"id"`
	Tenant    string         `json:"tenant,omitempty"`
	Customer  map[string]any `json:"customer,omitempty"`
	Amount    int            `json:"amount,omitempty"`
	Reference string         `json:"reference,omitempty"`
}

// startBilling is a test server that knows nothing of the checks. It wants a token, honours keys, and lists one credit to a page.
func startBilling(t *testing.T) (url string) {
	var mu sync.Mutex
	invoices, credits, byKey, routes := map[string]record{}, map[string][]record{}, map[string]record{}, http.NewServeMux()
	read := func(r *http.Request, id string) (made record) {
		if err := json.NewDecoder(r.Body).Decode(&made); err != nil {
			t.Error(err)
		}
		made.ID = id
		return made
	}
	routes.HandleFunc("POST /invoices", func(w http.ResponseWriter, r *http.Request) {
		invoice := read(r, fmt.Sprint("inv_", len(invoices)))
		invoices[invoice.ID] = invoice
		standin.Reply(w, http.StatusCreated, invoice)
	})
	routes.HandleFunc("GET /invoices/{id}", func(w http.ResponseWriter, r *http.Request) {
		standin.Reply(w, http.StatusOK, invoices[r.PathValue("id")])
	})
	routes.HandleFunc("POST /invoices/{id}/credits", func(w http.ResponseWriter, r *http.Request) {
		key, invoice := r.Header.Get("Idempotency-Key"), r.PathValue("id")
		if _, seen := byKey[key]; !seen {
			byKey[key] = read(r, fmt.Sprint("cr_", len(byKey)))
			credits[invoice] = append(credits[invoice], byKey[key])
		}
		standin.Reply(w, http.StatusCreated, byKey[key])
	})
	routes.HandleFunc("GET /invoices/{id}/credits", func(w http.ResponseWriter, r *http.Request) {
		at, _ := strconv.Atoi(r.FormValue("cursor"))
		page := map[string]any{"data": credits[r.PathValue("id")][at:]}
		if rest := credits[r.PathValue("id")][at:]; len(rest) > 1 {
			page = map[string]any{"data": rest[:1], "next_cursor": strconv.Itoa(at + 1)}
		}
		standin.Reply(w, http.StatusOK, page)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch id, secret, _ := r.BasicAuth(); {
		case r.URL.Path == "/token" && id == "tests" && secret == "open-sesame":
			standin.Reply(w, http.StatusOK, map[string]any{"access_token": "granted-token", "token_type": "Bearer", "expires_in": 3600})
		case r.Header.Get("Authorization") == "Bearer granted-token":
			routes.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// TestTheGuideToDeclaring does what docs/declaring-a-tool.md says. A YAML block is the file that its first line names.
func TestTheGuideToDeclaring(t *testing.T) {
	t.Parallel()
	c := clone.New(t).With(t, "TEST_BILLING="+startBilling(t), "TEST_BILLING_SECRET=open-sesame")
	c.Run("go install ./cmd/interlock && cp internal/cli/scaffold/testdata/billing.yaml .", 0)
	commands := followGuide(t, c, c.Read("docs/declaring-a-tool.md"), func(_, block string) {
		file, text, _ := strings.Cut(strings.TrimPrefix(block, "# "), "\n")
		if imported, _, is := strings.Cut(text, "\n\n"); is && !strings.HasPrefix(c.Read(file), strings.Replace(imported, ", settings: BILLING", "", 1)) {
			t.Errorf("the import wrote:\n%s", c.Read(file))
		}
		c.Write(file, text)
	})
	if commands < 6 {
		t.Fatalf("only %d commands were found", commands)
	}

	t.Log("With no count, the proxy goes by the writes that the server accepts, and tells the wrong look-up from the right one.")
	const folder = "functions/tool-credit-invoice/"
	c.Write(folder+"scenario.yaml", regexp.MustCompile(`(?m)^  count:.*\n`).ReplaceAllString(c.Read(folder+"scenario.yaml"), ""))
	follow(t, c, []string{"$ interlock crashtest credit_invoice # exits 1", "2 of 1 DUPLICATE"})
	c.Edit(folder+"tool.yaml", "match: {id: $key}", "match: {reference: $key}")
	c.Run("interlock crashtest credit_invoice", 0)

	t.Log("The reference's read builds too.")
	c.Write("functions/tool-show-invoice/tool.yaml", codeBlock.FindStringSubmatch(c.Read("docs/declared-tools.md"))[2])
	follow(t, c, []string{"$ interlock generate && interlock tools list", "show_invoice"})
}
