package gateway

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/base/strict"
	"interlock/internal/domain/principal"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// Callers turns what an authorizer vouched for into a caller.
type Callers struct {
	// A token's caller has its "sub" as its ID. Attributes are copied under their own names, less any "custom:" prefix.
	TenantClaim, RolesClaim string
	AttributeClaims         []string
	Principals              principal.Set
}

// CallersIn reads the names of the claims from a function's environment.
func CallersIn(getenv func(string) string) Callers {
	c := Callers{TenantClaim: getenv("TENANT_CLAIM"), RolesClaim: getenv("ROLES_CLAIM")}
	for name := range strings.SplitSeq(getenv("ATTRIBUTE_CLAIMS"), ",") {
		c.AttributeClaims = append(c.AttributeClaims, strings.TrimSpace(name))
	}
	return c
}

// Identify returns a request's caller. A token can name no other.
func (c Callers) Identify(r *http.Request) (actor.Actor, error) {
	switch authorizer := contextOf(r).Authorizer; {
	case authorizer != nil && authorizer.JWT != nil:
		return c.fromToken(r, authorizer.JWT.Claims)
	case authorizer != nil && authorizer.IAM != nil && authorizer.IAM.UserID != "":
		return c.fromPrincipal(r, authorizer.IAM)
	default:
		return actor.Actor{}, unauthenticated("the request passed no authorizer")
	}
}

func (c Callers) fromToken(r *http.Request, flat map[string]string) (actor.Actor, error) {
	claims, err := verifiedToken(r.Header, flat, append([]string{"sub", c.TenantClaim, c.RolesClaim}, c.AttributeClaims...))
	if err != nil {
		return actor.Actor{}, err
	}
	return c.callerOf(claims)
}

func (c Callers) callerOf(claims token) (actor.Actor, error) {
	id, idErr := claims.identifier("sub")
	tenant, tenantErr := claims.identifier(c.TenantClaim)
	roles, rolesErr := claims.roles(c.RolesClaim)
	if err := cmp.Or(idErr, tenantErr, rolesErr); err != nil {
		return actor.Actor{}, err
	}
	caller := actor.Actor{ID: id, Tenant: tenant, Roles: roles, Attributes: map[string]string{}}
	for _, name := range c.AttributeClaims {
		if value := claims[name].text(); value != "" {
			caller.Attributes[strings.TrimPrefix(name, "custom:")] = value
		}
	}
	return caller, nil
}

func (c Callers) fromPrincipal(r *http.Request, iam *events.APIGatewayV2HTTPRequestContextAuthorizerIAMDescription) (actor.Actor, error) {
	if _, names := r.Header[api.ActorHeader]; !names {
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
	header := r.Header.Get(api.ActorHeader)
	if header == "" {
		return caller, unauthenticated(`name the caller in the %s header: {"id": "…", "tenant": "…"}`, api.ActorHeader)
	}
	if err := strict.Decode([]byte(header), &caller); err != nil {
		return caller, unauthenticated("%s: %s", api.ActorHeader, fault.From(err).Message)
	}
	return caller, nil
}

func unauthenticated(format string, args ...any) error {
	return fault.New(fault.Usage, fault.CodeUnauthenticated, format, args...)
}
