package gateway

import (
	"net/http"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"interlock/shared/actor"
	"interlock/shared/fault"
	"interlock/shared/principal"
	"interlock/shared/strict"
)

// ActorHeader names a caller: on loopback, or from an IAM principal that may act for one.
const ActorHeader = "X-Interlock-Actor"

// Callers turns what an authorizer vouched for into a caller.
type Callers struct {
	// A token's caller has its "sub" as its ID. Attributes are copied under their own names, less any "custom:" prefix.
	TenantClaim, RolesClaim string
	AttributeClaims         []string
	Principals              principal.Set
}

// Identify returns a request's caller. A token can name no other.
func (c Callers) Identify(r *http.Request) (actor.Actor, error) {
	switch authorizer := contextOf(r).Authorizer; {
	case authorizer != nil && authorizer.JWT != nil:
		return c.fromClaims(authorizer.JWT.Claims)
	case authorizer != nil && authorizer.IAM != nil && authorizer.IAM.UserID != "":
		return c.fromPrincipal(r, authorizer.IAM)
	default:
		return actor.Actor{}, unauthenticated("the request passed no authorizer")
	}
}

func (c Callers) fromClaims(claims map[string]string) (actor.Actor, error) {
	if claims["sub"] == "" || claims[c.TenantClaim] == "" {
		return actor.Actor{}, unauthenticated(`the token needs the claims "sub" and %q`, c.TenantClaim)
	}
	caller := actor.Actor{
		ID: claims["sub"], Tenant: claims[c.TenantClaim], Attributes: map[string]string{},
		// API Gateway flattens an array to "[a b]".
		Roles: strings.FieldsFunc(claims[c.RolesClaim], func(r rune) bool { return strings.ContainsRune(`[]", `, r) }),
	}
	for _, name := range c.AttributeClaims {
		if name = strings.TrimSpace(name); claims[name] != "" {
			caller.Attributes[strings.TrimPrefix(name, "custom:")] = claims[name]
		}
	}
	return caller, nil
}

func (c Callers) fromPrincipal(r *http.Request, iam *events.APIGatewayV2HTTPRequestContextAuthorizerIAMDescription) (actor.Actor, error) {
	if _, names := r.Header[ActorHeader]; !names {
		return c.Principals.Caller(iam.UserID, iam.AccountID), nil
	}
	caller, err := NamedCaller(r)
	if err == nil {
		err = c.Principals.MayName(iam.UserID, caller)
	}
	return caller, err
}

// NamedCaller takes the header at its word.
func NamedCaller(r *http.Request) (caller actor.Actor, err error) {
	header := r.Header.Get(ActorHeader)
	if header == "" {
		return caller, unauthenticated(`name the caller in the %s header: {"id": "…", "tenant": "…"}`, ActorHeader)
	}
	if err := strict.Decode([]byte(header), &caller); err != nil {
		return caller, unauthenticated("%s: %s", ActorHeader, fault.From(err).Message)
	}
	return caller, nil
}

func unauthenticated(format string, args ...any) error {
	return fault.New(fault.Usage, "unauthenticated", format, args...)
}
