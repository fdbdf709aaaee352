package gateway_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"interlock/internal/aws/gateway"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

func TestAFunctionURLTakesOnlyTheIssuersTokensForItsAudience(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	testkit.Must(t, err)
	var down atomic.Value
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "1", Algorithm: oidc.RS256}}}
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == down.Load() {
			http.Error(w, "down", http.StatusBadGateway)
			return
		}
		keys.ServeHTTP(w, r)
	}))
	defer issuer.Close()
	keys.SetIssuer(issuer.URL)
	verifier := &gateway.Verifier{Issuer: issuer.URL, Audience: "interlock", Callers: gateway.Callers{TenantClaim: "tenant", RolesClaim: "roles", AttributeClaims: []string{"customer_id"}}}
	identify := func(token string) (actor.Actor, error) {
		return verifier.Identify(&http.Request{Header: http.Header{"Authorization": {"Bearer " + token}, "X-Interlock-Actor": {`{"id":"other","tenant":"shop"}`}}})
	}
	soon := time.Now().Add(time.Hour).Unix()
	claims := fmt.Sprintf(`{"iss":%q,"aud":["interlock"],"exp":%d,"sub":"u","tenant":"shop","roles":["a b"],"customer_id":9007199254740993}`, issuer.URL, soon)
	sign := func(from, to string) string {
		return oidctest.SignIDToken(key, "1", oidc.RS256, strings.Replace(claims, from, to, 1))
	}

	for _, path := range []string{"/.well-known/openid-configuration", "/keys"} {
		down.Store(path)
		if _, err := identify(sign("", "")); !fault.Is(err, "issuer_unavailable") {
			t.Errorf("without %s, the error is %v", path, err)
		}
	}
	down.Store("")
	want := actor.Actor{ID: "u", Tenant: "shop", Roles: []string{"a b"}, Attributes: map[string]string{"customer_id": "9007199254740993"}}
	for _, token := range []string{sign("", ""), sign(`"aud":["interlock"]`, `"client_id":"interlock"`)} {
		if caller, err := identify(token); err != nil || !reflect.DeepEqual(caller, want) {
			t.Errorf("the caller is %+v (error %v)", caller, err)
		}
	}
	good, encode := strings.Split(sign("", ""), "."), base64.RawURLEncoding.EncodeToString
	for name, token := range map[string]string{
		"none": "", "another audience": sign(`["interlock"]`, `"other","client_id":"interlock"`), "no audience": sign(`"aud"`, `"x"`),
		"another issuer": sign(issuer.URL, "https://other.example"), "expired": sign(fmt.Sprint(soon), "1"), "with no expiry": sign(`"exp"`, `"x"`),
		"not yet valid": sign(`"exp"`, fmt.Sprintf(`"nbf":%d,"exp"`, soon)), "with no tenant": sign(`"tenant"`, `"x"`), "with two": sign(`"sub"`, `"sub":"v","sub"`),
		"altered": good[0] + "." + strings.Split(sign(`"u"`, `"v"`), ".")[1] + "." + good[2], "unsigned": encode([]byte(`{"alg":"none"}`)) + "." + good[1] + ".x",
	} {
		if caller, err := identify(token); !fault.Is(err, fault.CodeUnauthenticated) {
			t.Errorf("a token that is %s gave %+v (error %v)", name, caller, err)
		}
	}
}
