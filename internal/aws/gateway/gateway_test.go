package gateway_test

import (
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/google/go-cmp/cmp"

	"interlock/functions/api/routes"
	"interlock/internal/aws/gateway"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/run"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

func function(t *testing.T) (*rig.Rig, func(event []byte) (events.APIGatewayV2HTTPResponse, error)) {
	r := rig.New(t, rig.Config{})
	env := map[string]string{"TENANT_CLAIM": "custom:tenant", "ROLES_CLAIM": "groups", "ATTRIBUTE_CLAIMS": "custom:customer_id, region"}
	claims := gateway.CallersIn(func(name string) string { return env[name] })
	claims.Principals = principals(t)
	handler := lambda.NewHandler(gateway.Handler(routes.New(routes.Config{
		Agents: agent.Set{"support": {}}, Backend: r.Approve.Backend, Identify: claims.Identify,
	})))
	return r, func(event []byte) (response events.APIGatewayV2HTTPResponse, err error) {
		payload, err := handler.Invoke(t.Context(), event)
		if err == nil {
			err = json.Unmarshal(payload, &response)
		}
		return response, err
	}
}

func TestTheCallerComesFromTheAuthorizer(t *testing.T) {
	t.Parallel()
	r, invoke := function(t)
	token := jwt(`{"sub":"u","custom:tenant":"t","groups":["customer","beta"],"custom:customer_id":"cus_1","region":"eu","email":"unlisted"}`)
	response, err := invoke([]byte(`{
		"version": "2.0", "rawPath": "/v1/runs", "isBase64Encoded": true,
		"body": "` + base64.StdEncoding.EncodeToString([]byte(`{"agent":"support","input":"£5"}`)) + `",
		"headers": {"authorization": "Bearer ` + token + `", "idempotency-key": "k", "x-interlock-actor": "{\"id\":\"admin\",\"tenant\":\"other\"}"},
		"requestContext": {"http": {"method": "POST"}, "authorizer": {"jwt": {"claims": {
			"sub": "u", "custom:tenant": "t", "groups": "[customer beta]", "custom:customer_id": "cus_1", "region": "eu", "email": "unlisted"
		}}}}
	}`))
	if err != nil || response.StatusCode != 202 || response.Headers["Content-Type"] != "application/json" {
		t.Fatalf("got %+v, error %v", response, err)
	}
	head, err := r.Journal.Head(t.Context(), testkit.Decode[run.View](t, []byte(response.Body)).ID)
	testkit.Must(t, err)
	state, err := r.Journal.Load(t.Context(), head)
	testkit.Must(t, err)
	want := run.Request{Body: run.Body{Agent: "support", Input: "£5"}, RequestID: "k", Actor: actor.Actor{
		ID: "u", Tenant: "t", Roles: []string{"customer", "beta"}, Attributes: map[string]string{"customer_id": "cus_1", "region": "eu"},
	}}
	if diff := cmp.Diff(want, state.Request); diff != "" {
		t.Error(diff)
	}
}

// Every sample goes to both functions. None is a request of ours, so each must be refused, with a cause.
func TestSampleEventsAreCleanlyRefused(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(testkit.Data(t, "lambda-slack-events/lambda/*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			r, invoke := function(t)
			sample := string(testkit.Read(t, path))
			if response, err := invoke([]byte(sample)); err != nil || response.StatusCode != 404 || testkit.Decode[fault.Error](t, []byte(response.Body)).Code != "route_not_found" {
				t.Errorf("api: got %+v, error %v", response, err)
			}
			if strings.Contains(sample, `"rawPath"`) { // On a real route, it names no caller or an IAM principal with no role.
				event := testkit.Decode[events.APIGatewayV2HTTPRequest](t, []byte(sample))
				event.RawPath, event.RequestContext.HTTP.Method = "/v1/activity", "GET"
				want := map[bool]int{false: 401, true: 403}[strings.Contains(sample, `"iam"`)]
				if response, err := invoke([]byte(testkit.Encode(t, event))); err != nil || response.StatusCode != want {
					t.Errorf("api, on a real route: got %+v, error %v", response, err)
				}
			}

			_, err := lambda.NewHandler(r.Worker.Handle).Invoke(t.Context(), []byte(sample))
			if isSQS := strings.Contains(sample, "aws:sqs"); isSQS != (err == nil) || isSQS != (len(r.Queue.Dead()) == 1) {
				t.Errorf("turn: error %v, dead letters %+v", err, r.Queue.Dead())
			}
			if commits, _, _ := r.Runs.Totals(); commits != 0 {
				t.Error("something was stored")
			}
		})
	}
}
