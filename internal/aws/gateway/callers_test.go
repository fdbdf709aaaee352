package gateway_test

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/aws/gateway"
	"interlock/internal/domain/principal"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/fault"
)

const listed = `
principals:
  - id: AROAHELPDESK1
    acts_for: {tenants: [shop], roles: [customer]}
  - {id: AROAPLATFORM1, name: platform, tenant: shop, roles: [interlock-operator]}
  - {id: "AROAPLATFORM1:lead@example.com", name: lead, tenant: shop, roles: [approver]}
  - {id: "012345678901", acts_for: {tenants: ["*"]}}
`

func principals(t *testing.T) principal.Set {
	set, err := principal.Load(fstest.MapFS{principal.File: {Data: []byte(listed)}})
	testkit.Must(t, err)
	return set
}

func TestOnlyAPrincipalThatIsAllowedToActsForAUser(t *testing.T) {
	t.Parallel()
	_, invoke := function(t)
	const customer = `{"id":"u","tenant":"shop","roles":["customer"]}`
	for _, c := range []struct {
		principal, names string
		status           int
		want             string
	}{
		{"AROASTRANGER1:a", "", 200, `{"id":"iam:AROASTRANGER1","tenant":"111122223333"}`},
		{"AROAPLATFORM1:anyone", "", 200, `{"id":"platform","tenant":"shop","roles":["interlock-operator"]}`},
		{"AROAPLATFORM1:lead@example.com", "", 200, `{"id":"lead","tenant":"shop","roles":["approver"]}`},
		{"AROAHELPDESK1:a", customer, 200, customer},
		{"012345678901", `{"id":"u","tenant":"bank"}`, 200, `"bank"`},
		{"012345678901", customer, 403, "the role"},
		{"AROASTRANGER1:AROAHELPDESK1", customer, 403, "act for anyone"},
		{"AROAPLATFORM1:a", customer, 403, "act for anyone"},
		{"AROAHELPDESK1:a", `{"id":"u","tenant":"bank"}`, 403, "the tenant"},
		{"AROAHELPDESK1:a", `{"id":"u","tenant":"shop","roles":["customer","approver"]}`, 403, "approver"},
		{"AROAHELPDESK1:a", `{"tenant":"shop"}`, 401, "unauthenticated"},
		{"AROAHELPDESK1:a", customer + "," + customer, 401, "unauthenticated"},
		{"", customer, 401, "no authorizer"},
	} {
		event := events.APIGatewayV2HTTPRequest{Version: "2.0", RawPath: "/v1/caller"}
		if c.names != "" {
			event.Headers = map[string]string{"x-interlock-actor": c.names}
		}
		event.RequestContext.HTTP.Method = "GET"
		event.RequestContext.Authorizer = &events.APIGatewayV2HTTPRequestContextAuthorizerDescription{
			IAM: &events.APIGatewayV2HTTPRequestContextAuthorizerIAMDescription{UserID: c.principal, AccountID: "111122223333"},
		}
		if response, err := invoke([]byte(testkit.Encode(t, event))); err != nil || response.StatusCode != c.status || !strings.Contains(response.Body, c.want) {
			t.Errorf("%+v: got %d %s, error %v", c, response.StatusCode, response.Body, err)
		}
	}
}

func TestAPrincipalThatIsNotListedReachesNothingOfATenants(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: rig.Support("[refund_payment, list_payments, search_articles]", "")})
	theirs := r.Run(rig.Request("theirs"))
	r.Model.Play(Call(rig.Refund("pi_mug", 100), Use("list_payments", "{}"), Use("search_articles", `{"query":"refunds"}`)))
	request := rig.Request("a")
	request.Actor = principals(t).Caller("AROASTRANGER1:a", "111122223333")
	r.WantEnd(r.Run(request), run.FinalAnswer, "")

	r.WantRefunds(0, 0)
	if results := r.Model.Last().Results(); len(results) != 3 || regexp.MustCompile(`cus_|pi_chair|\.md`).MatchString(strings.Join(results, "")) {
		t.Errorf("the model was told %q", results)
	}
	r.Want(request.Actor, "GET /v1/runs/"+theirs.ID, "", "", 404, "run_not_found")
	r.Want(request.Actor, "GET /v1/activity", "", "", 403, "not_an_operator")
}

func TestAnAnswerThatLambdaWouldDropSaysSo(t *testing.T) {
	t.Parallel()
	handler := gateway.Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, strings.Repeat(`"`, 4<<20)) }))
	if response, err := handler(t.Context(), events.APIGatewayV2HTTPRequest{}); err != nil || testkit.Decode[fault.Error](t, []byte(response.Body)).Code != "response_too_large" {
		t.Errorf("got %d %.100s, error %v", response.StatusCode, response.Body, err)
	}
}
