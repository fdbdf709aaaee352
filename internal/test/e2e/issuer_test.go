//go:build e2e

package e2e

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/test/testkit"
)

// issuer signs JWTs, and publishes its key over TLS for the emulator's authorizer.
type issuer struct {
	url, certificateFile string
	key                  *rsa.PrivateKey
}

func startIssuer(t *testing.T) issuer {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	testkit.Must(t, err)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"issuer":"https://%s","jwks_uri":"https://%[1]s/keys","keys":[{"kty":"RSA","kid":"1","alg":"RS256","e":"AQAB","n":%q}]}`,
			r.Host, base64.RawURLEncoding.EncodeToString(key.N.Bytes()))
	}))
	t.Cleanup(server.Close)
	file := filepath.Join(t.TempDir(), "issuer.pem")
	testkit.Must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return issuer{server.URL, file, key}
}

// token is for the first user who has a role in the sandbox's tenant.
func (i issuer) token(t *testing.T, role, audience string) string {
	encode := base64.RawURLEncoding.EncodeToString
	text := encode([]byte(`{"alg":"RS256","kid":"1"}`)) + "." + encode(fmt.Appendf(nil,
		`{"iss":%q,"aud":%q,"exp":%d,"sub":"%s-1","tenant":"shop","roles":[%[4]q],"customer_id":%q}`,
		i.url, audience, time.Now().Add(time.Hour).Unix(), role, demo.Customer().Attributes["customer_id"]))
	sum := sha256.Sum256([]byte(text))
	signature, err := rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, sum[:])
	testkit.Must(t, err)
	return text + "." + encode(signature)
}
