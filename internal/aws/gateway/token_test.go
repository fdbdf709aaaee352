package gateway_test

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"interlock/internal/aws/gateway"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// jwt has a made-up signature, since checking that is the gateway's work.
func jwt(payload string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"RS256"}`)) + "." + encode([]byte(payload)) + ".c2lnbmVk"
}

// verified is a request as the JWT authorizer passes it on.
func verified(headers, claims map[string]string) events.APIGatewayV2HTTPRequest {
	event := events.APIGatewayV2HTTPRequest{Version: "2.0", RawPath: "/", Headers: headers}
	event.RequestContext.Authorizer = &events.APIGatewayV2HTTPRequestContextAuthorizerDescription{
		JWT: &events.APIGatewayV2HTTPRequestContextAuthorizerJWTDescription{Claims: claims},
	}
	return event
}

func identify(t *testing.T, rolesClaim string, event events.APIGatewayV2HTTPRequest) (caller actor.Actor, refusal error) {
	callers := gateway.Callers{TenantClaim: "tenant", RolesClaim: rolesClaim, AttributeClaims: []string{"custom:customer_id"}}
	_, err := gateway.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		caller, refusal = callers.Identify(r)
	}))(t.Context(), event)
	testkit.Must(t, err)
	return caller, refusal
}

// withClaim is a request whose token has one more claim, or another value for one. The gateway made flat of it.
func withClaim(name, value, flat string) events.APIGatewayV2HTTPRequest {
	payload, _ := json.Marshal(map[string]json.RawMessage{"sub": []byte(`"u"`), "tenant": []byte(`"shop"`), name: []byte(value)})
	return verified(map[string]string{"authorization": "Bearer " + jwt(string(payload))}, map[string]string{"sub": "u", "tenant": "shop", name: flat})
}

func TestRolesAreReadAsTheTokenHasThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		claim, value, flat string
		want               []string
	}{
		{"roles", `["trainee approver"]`, "[trainee approver]", []string{"trainee approver"}},
		{"roles", `["trainee","approver"]`, "[trainee approver]", []string{"trainee", "approver"}},
		{"roles", `["cn=x,approver,dc=y","a] [approver","\"approver\""]`, `[cn=x,approver,dc=y a] [approver "approver"]`, []string{"cn=x,approver,dc=y", "a] [approver", `"approver"`}},
		{"roles", `[" approver","Zo\u00eb"]`, "[ approver Zoë]", []string{" approver", "Zoë"}},
		{"roles", `"approver"`, "approver", []string{"approver"}},
		{"roles", `"trainee approver"`, "trainee approver", []string{"trainee approver"}},
		{"roles", `"not,approver"`, "not,approver", []string{"not,approver"}},
		{"roles", `"[approver]"`, "[approver]", []string{"[approver]"}},
		{"roles", `[9007199254740993,"a"]`, "[9.007199254740992e+15 a]", []string{"9007199254740993", "a"}},
		{"roles", `[]`, "[]", nil},
		{"roles", `""`, "", nil},
		{"roles", `null`, "", nil},
		{"cognito:groups", `["eu-west-2_a_Google","trainee approver"]`, "[eu-west-2_a_Google trainee approver]", []string{"eu-west-2_a_Google", "trainee approver"}},
		{"https://example.com/roles", `["a b"]`, "[a b]", []string{"a b"}},
		{"scope", `"openid  approver a,b"`, "openid  approver a,b", []string{"openid", "approver", "a,b"}},
		{"scope", `"trainee\u00a0approver"`, "trainee\u00a0approver", []string{"trainee\u00a0approver"}},
		{"scp", `"customer approver"`, "customer approver", []string{"customer", "approver"}},
		{"scp", `["trainee approver"]`, "[trainee approver]", []string{"trainee approver"}},
	} {
		caller, err := identify(t, c.claim, withClaim(c.claim, c.value, c.flat))
		if err != nil || !cmp.Equal(caller.Roles, c.want, cmpopts.EquateEmpty()) {
			t.Errorf("%s %s: got %q, error %v", c.claim, c.value, caller.Roles, err)
		}
	}
}

func TestATenantAndAnAttributeAreReadAsTheTokenHasThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ claim, value, flat, want string }{
		{"tenant", `9007199254740993`, "9007199254740992", "9007199254740993"},
		{"tenant", `12345678`, "1.2345678e+07", "12345678"},
		{"tenant", `"Shop, Inc [EU]"`, "Shop, Inc [EU]", "Shop, Inc [EU]"},
		{"sub", `9007199254740993`, "9007199254740993", "9007199254740993"},
		{"custom:customer_id", `18446744073709551617`, "1.8446744073709552e+19", "18446744073709551617"},
		{"custom:customer_id", `true`, "true", "true"},
		{"custom:customer_id", `["a b", "c"]`, "[a b c]", `["a b","c"]`},
		{"custom:customer_id", `{"id": 1}`, "map[id:1]", `{"id":1}`},
		{"custom:customer_id", `null`, "<nil>", ""},
	} {
		caller, err := identify(t, "roles", withClaim(c.claim, c.value, c.flat))
		got := map[string]string{"sub": caller.ID, "tenant": caller.Tenant, "custom:customer_id": caller.Attributes["customer_id"]}[c.claim]
		if err != nil || got != c.want {
			t.Errorf("%s %s: got %q, error %v", c.claim, c.value, got, err)
		}
	}
}

func TestAClaimOfTheWrongShapeIsRefusedByName(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ claim, value, flat string }{
		{"roles", `{"approver":false}`, "map[approver:false]"},
		{"roles", `[{"not":"approver"}]`, "[map[not:approver]]"},
		{"roles", `[["approver"]]`, "[[approver]]"},
		{"roles", `true`, "true"},
		{"tenant", `["shop","bank"]`, "[shop bank]"},
		{"tenant", `null`, "<nil>"},
		{"tenant", `false`, "false"},
		{"sub", `""`, ""},
	} {
		caller, err := identify(t, "roles", withClaim(c.claim, c.value, c.flat))
		if cause := fault.From(err); cause.Code != "unauthenticated" || !strings.Contains(cause.Message, `"`+c.claim+`"`) {
			t.Errorf("%s %s: got %+v, error %v", c.claim, c.value, caller, err)
		}
	}
}

func TestOnlyTheTokenThatWasVerifiedIsRead(t *testing.T) {
	t.Parallel()
	const payload = `{"iss":"https://a","exp":1800000000,"sub":"u","tenant":"shop","roles":["customer"]}`
	claims := map[string]string{"iss": "https://a", "exp": "1800000000", "sub": "u", "tenant": "shop", "roles": "[customer]"}
	own, other := jwt(payload), func(from, to string) string { return jwt(strings.Replace(payload, from, to, 1)) }
	for _, header := range []string{"Bearer " + own, "bearer  " + own, own} {
		if caller, err := identify(t, "roles", verified(map[string]string{"authorization": header}, claims)); err != nil || caller.ID != "u" {
			t.Errorf("%s: got %+v, error %v", header, caller, err)
		}
	}
	split := other(`["customer"]`, `"[customer]"`)
	for name, headers := range map[string]map[string]string{
		"no header":        nil,
		"no JWT":           {"authorization": "Bearer opaque"},
		"no JSON":          {"authorization": jwt("null")},
		"joined headers":   {"authorization": "Bearer " + own + ",Bearer " + split},
		"two tokens":       {"authorization": "Bearer " + split + " " + own},
		"a fourth part":    {"authorization": own + ".more"},
		"two spellings":    {"authorization": own, "Authorization": split},
		"another user":     {"authorization": other(`"u"`, `"v"`)},
		"another issuer":   {"authorization": other("//a", "//b")},
		"another expiry":   {"authorization": other("1800000000", "1800000001")},
		"another role":     {"authorization": other("customer", "approver")},
		"one role more":    {"authorization": other(`"customer"`, `"customer","approver"`)},
		"a claim less":     {"authorization": other(`"iss":"https://a",`, "")},
		"a claim more":     {"authorization": other("{", `{"custom:customer_id":"cus_1",`)},
		"a repeated claim": {"authorization": other("{", `{"roles":["approver"],`)},
	} {
		caller, err := identify(t, "roles", verified(headers, claims))
		if cause := fault.From(err); cause.Code != "unauthenticated" || strings.Contains(cause.Message, "eyJ") {
			t.Errorf("%s: got %+v, error %v", name, caller, err)
		}
	}
}

func TestARecordedEventNamesACallerOnlyWithItsToken(t *testing.T) {
	t.Parallel()
	event := testkit.Decode[events.APIGatewayV2HTTPRequest](t, testkit.Read(t, testkit.Data(t, "lambda-slack-events/lambda/apigw-v2-request-jwt-authorizer.json")))
	claims := event.RequestContext.Authorizer.JWT.Claims
	maps.Copy(claims, map[string]string{"sub": "u", "tenant": "shop"})
	if caller, err := identify(t, "claim1", event); fault.From(err).Code != "unauthenticated" {
		t.Errorf("with no token, got %+v, error %v", caller, err)
	}
	event.Headers["authorization"] = "Bearer " + jwt(testkit.Encode(t, claims))
	if caller, err := identify(t, "claim1", event); err != nil || !cmp.Equal(caller.Roles, []string{claims["claim1"]}) {
		t.Errorf("got %+v, error %v", caller, err)
	}
}
