package gateway

import (
	"net/http"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"interlock/shared/actor"
	"interlock/shared/fault"
)

// Claims names the JWT claims that describe a caller, whose ID is always "sub".
type Claims struct {
	Tenant string
	Roles  string
	// Attributes are copied under their own names, less any "custom:" prefix.
	Attributes []string
}

// Identify returns the caller that the authorizer vouched for. It reads no header.
func (c Claims) Identify(r *http.Request) (actor.Actor, error) {
	authorizer, _ := r.Context().Value(authorizerKey{}).(*events.APIGatewayV2HTTPRequestContextAuthorizerDescription)
	if authorizer == nil || authorizer.JWT == nil {
		return actor.Actor{}, fault.New(fault.Usage, "unauthenticated", "the request did not pass the JWT authorizer")
	}
	claims := authorizer.JWT.Claims
	if claims["sub"] == "" || claims[c.Tenant] == "" {
		return actor.Actor{}, fault.New(fault.Usage, "unauthenticated", `the token needs the claims "sub" and %q`, c.Tenant)
	}
	caller := actor.Actor{
		ID: claims["sub"], Tenant: claims[c.Tenant], Attributes: map[string]string{},
		// API Gateway flattens an array to "[a b]".
		Roles: strings.FieldsFunc(claims[c.Roles], func(r rune) bool { return strings.ContainsRune(`[]", `, r) }),
	}
	for _, name := range c.Attributes {
		if name = strings.TrimSpace(name); claims[name] != "" {
			caller.Attributes[strings.TrimPrefix(name, "custom:")] = claims[name]
		}
	}
	return caller, nil
}
