package api_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"interlock/shared/client"
	"interlock/shared/client/api"
)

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
