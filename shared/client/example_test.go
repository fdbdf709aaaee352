package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"interlock/shared/actor"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// Start a run, wait for it, and read its reply. The actions, and not the reply, say what was really done.
func Example() {
	server := cannedServer() // In place of interlock dev.
	defer server.Close()
	ctx := context.Background()
	c := client.Client{URL: server.URL, Actor: actor.Actor{ID: "ada", Tenant: "acme", Roles: []string{"customer"}}}

	run, err := c.Create(ctx, "ticket-4711", client.Request{Agent: "loyalty", Input: "My parcel came late."})
	if err != nil {
		panic(err)
	}
	run, err = c.Await(ctx, run.ID)
	if err != nil {
		panic(err)
	}
	fmt.Println(run.Reason, "/", client.Reply(run))
	for _, action := range run.Actions {
		fmt.Println(action.Tool, action.Status)
	}
	// Output:
	// final_answer / I have added 100 points.
	// grant_credit succeeded
}

// A ballot carries the digest of what its approver was shown, so a yes covers nothing else.
func ExampleClient_Decide() {
	server := cannedServer() // In place of interlock dev.
	defer server.Close()
	ctx := context.Background()
	c := client.Client{URL: server.URL, Actor: actor.Actor{ID: "grace", Tenant: "acme", Roles: []string{"approver"}}}

	waiting, err := c.Approvals(ctx)
	if err != nil {
		panic(err)
	}
	for _, approval := range waiting {
		receipt, err := c.Decide(ctx, approval.ID, client.Ballot{Choice: client.Approve, Digest: approval.Digest})
		if err != nil {
			panic(err)
		}
		fmt.Println(approval.Preview, "/", receipt.Choice)
	}
	// Output: Add 5000 points to acct_1. / approve
}

// A refusal is a fault, with a category and a code to act on.
func ExampleClient_Get() {
	server := cannedServer() // In place of interlock dev.
	defer server.Close()
	c := client.Client{URL: server.URL, Actor: actor.Actor{ID: "ada", Tenant: "acme"}}

	_, err := c.Get(context.Background(), "run_2")
	cause := fault.From(err)
	fmt.Println(cause.HTTPStatus, cause.Category, cause.Code, fault.Transient(err))
	// Output: 404 not_found run_not_found false
}

// cannedServer gives the answers that the examples need.
func cannedServer() *httptest.Server {
	routes := http.NewServeMux()
	answer := func(pattern string, status int, body string) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(json.RawMessage(body))
		})
	}
	answer("POST /v1/runs", http.StatusAccepted, `{"id": "run_1", "status": "queued"}`)
	answer("GET /v1/runs/run_1", http.StatusOK, `{"id": "run_1", "status": "done", "reason": "final_answer",
		"output": {"reply": "I have added 100 points."}, "actions": [{"tool": "grant_credit", "status": "succeeded"}]}`)
	answer("GET /v1/runs/run_2", http.StatusNotFound, `{"category": "not_found", "code": "run_not_found", "message": "there is no such run"}`)
	answer("GET /v1/approvals", http.StatusOK, `{"approvals": [{"id": "apr_1", "digest": "d1", "preview": "Add 5000 points to acct_1."}]}`)
	answer("POST /v1/approvals/apr_1/decision", http.StatusOK, `{"approval_id": "apr_1", "decision": "approve"}`)
	return httptest.NewServer(routes)
}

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
	for page, err := range client.Pages(context.Background(), routes.ListRuns, api.Page{}) {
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
