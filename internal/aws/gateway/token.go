package gateway

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/internal/base/pattern"
	"interlock/internal/base/strict"
)

// oneToken is an Authorization header that holds a JWT and nothing else. The gateway joins repeated headers with commas.
var oneToken = pattern.Lazy(`^(?:(?i:Bearer) +)?([\w-]+=*\.([\w-]+)=*\.[\w-]+=*)$`)

// token is the claims of a JWT, as its issuer wrote them. The gateway's copy will not do,
// because there ["a b"] and ["a", "b"] are both "[a b]", and a long number may be rounded.
type token map[string]claim

// tokenIn returns a request's token and its claims, which nothing has verified yet.
func tokenIn(header http.Header) (string, token, error) {
	found := oneToken().FindStringSubmatch(strings.Join(header.Values("Authorization"), ","))
	if found == nil {
		return "", nil, unauthenticated("the request needs one Authorization header, with one JWT in it")
	}
	var raw map[string]jsontext.Value
	payload, err := base64.RawURLEncoding.DecodeString(found[2])
	if err != nil || strict.Decode(payload, &raw) != nil {
		return "", nil, unauthenticated("the token's payload is not a JSON object with each claim once")
	}
	t := token{}
	for name, value := range raw {
		t[name] = claim(value)
	}
	return found[1], t, nil
}

// verifiedToken decodes the token that the gateway verified, and of which it made flat.
// The authorizer reads only this header, so if that holds one token it is the one. Comparing the two guards that reasoning.
func verifiedToken(header http.Header, flat map[string]string, needed []string) (token, error) {
	_, t, err := tokenIn(header)
	if err != nil {
		return nil, err
	}
	for name, text := range flat {
		if c, has := t[name]; !has || !c.flattensTo(text) {
			return nil, notVerified(name)
		}
	}
	for _, name := range needed {
		if _, verified := flat[name]; !verified && t[name].text() != "" {
			return nil, notVerified(name)
		}
	}
	return t, nil
}

func notVerified(name string) error {
	return unauthenticated("the token's claim %.80q is not as API Gateway verified it", name)
}

// identifier reads a claim that must name one thing.
func (t token) identifier(name string) (string, error) {
	if c := t[name]; c.isName() && c.text() != "" {
		return c.text(), nil
	}
	return "", unauthenticated("the token needs the claim %q, as a string or a number", name)
}

// roles reads a list of roles, or one. Only OAuth's scopes are by definition a string of several.
func (t token) roles(name string) (roles []string, err error) {
	c := t[name]
	switch {
	case c.text() == "":
	case c.isName() && (name == "scope" || name == "scp"):
		roles = strings.Split(c.text(), " ")
	case c.isName():
		roles = []string{c.text()}
	default:
		items, ok := c.names()
		if !ok {
			return nil, unauthenticated("the token's claim %q must be a role or a list of roles", name)
		}
		for _, item := range items {
			roles = append(roles, item.text())
		}
	}
	return slices.DeleteFunc(roles, func(role string) bool { return role == "" }), nil
}
