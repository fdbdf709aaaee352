package api_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"interlock/shared/client"
	"interlock/shared/client/api"
)

// Pages follows any list to its end, even past a page that is empty.
func ExamplePages() {
	pages := map[string]string{
		"":  `{"runs": [{"id": "run_3", "status": "running"}], "next_cursor": "a"}`,
		"a": `{"runs": [], "next_cursor": "b"}`,
		"b": `{"runs": [{"id": "run_1", "status": "done"}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, pages[r.FormValue("cursor")])
	}))
	defer server.Close()

	routes := client.Client{URL: server.URL}.Routes()
	for page, err := range api.Pages(context.Background(), routes.ListRuns, api.Page{}) {
		if err != nil {
			panic(err)
		}
		for _, run := range page.Runs {
			fmt.Println(run.ID, run.Status)
		}
	}
	// Output:
	// run_3 running
	// run_1 done
}

// Every route is a typed function. Here an operator lists one tenant's uncertain effects.
func ExampleRoutes() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Method, r.RequestURI)
		_, _ = fmt.Fprint(w, `{"effects": [{"tool": "grant_credit"}]}`)
	}))
	defer server.Close()

	routes := client.Client{URL: server.URL}.Routes()
	page, err := routes.ListEffects(context.Background(), api.EffectQuery{Status: "uncertain", Filter: api.Filter{Tenant: "acme"}})
	if err != nil {
		panic(err)
	}
	for _, effect := range page.Effects {
		fmt.Println(effect.Tool)
	}
	// Output:
	// GET /v1/effects?status=uncertain&tenant=acme
	// grant_credit
}
