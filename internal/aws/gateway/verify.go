package gateway

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"interlock/shared/actor"
	"interlock/shared/fault"
)

const issuerTimeout = 5 * time.Second

// Verifier checks tokens as API Gateway's authorizer does, for a function URL, which has none.
type Verifier struct {
	Callers
	Issuer, Audience string

	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
}

// Identify returns the caller of a request whose token the issuer has signed, for the audience, and that has not expired.
func (v *Verifier) Identify(r *http.Request) (actor.Actor, error) {
	raw, claims, err := tokenIn(r.Header)
	if err != nil {
		return actor.Actor{}, err
	}
	verifier, err := v.discover(r.Context())
	if err != nil {
		return actor.Actor{}, err
	}
	verified, err := verifier.Verify(r.Context(), raw)
	switch _, expired := errors.AsType[*oidc.TokenExpiredError](err); {
	case expired:
		return actor.Actor{}, unauthenticated("the token has expired")
	case err != nil && strings.Contains(err.Error(), "fetching keys"): // The library gives this no type.
		return actor.Actor{}, errIssuerDown(err)
	case err != nil:
		return actor.Actor{}, unauthenticated("the token is not signed by the issuer, or is not valid yet")
	}
	audiences := verified.Audience
	if len(audiences) == 0 { // Cognito's access tokens name their client instead.
		audiences = []string{claims["client_id"].text()}
	}
	if v.Audience == "" || !slices.Contains(audiences, v.Audience) {
		return actor.Actor{}, unauthenticated("the token is for another audience")
	}
	return v.callerOf(claims)
}

// discover asks the issuer where its keys are, until it has once answered.
func (v *Verifier) discover(ctx context.Context) (*oidc.IDTokenVerifier, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.verifier == nil {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: issuerTimeout}), v.Issuer)
		if err != nil {
			return nil, errIssuerDown(err)
		}
		v.verifier = provider.Verifier(&oidc.Config{SkipClientIDCheck: true, SupportedSigningAlgs: []string{oidc.RS256, oidc.RS384, oidc.RS512}})
	}
	return v.verifier, nil
}

func errIssuerDown(cause error) error {
	return errors.Join(fault.New(fault.Infrastructure, "issuer_unavailable", "the issuer's keys could not be had; try again"), cause)
}
