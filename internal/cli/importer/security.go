package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"interlock/internal/declared/manifest"
	"interlock/internal/declared/template"
)

// security picks, of the ways in that an operation offers, the one that suits a service best.
func (o operation) security(docs documents) (Server, error) {
	offers, err := read[[]map[string][]string](docs, o.inherited("security"))
	if err != nil {
		return Server{}, fieldError{"security", err}
	}
	if len(offers) == 0 {
		return Server{Auth: manifest.NoAuth}, nil
	}
	usable := map[manifest.Auth]Server{}
	for _, offer := range offers {
		if len(offer) == 0 {
			usable[manifest.NoAuth] = Server{Auth: manifest.NoAuth}
		}
		for name, scopes := range offer {
			scheme, err := read[openapi3.SecurityScheme](docs, template.At(o.root, []string{"components", "securitySchemes", name}))
			if server := serverOf(scheme, scopes); err == nil && len(offer) == 1 {
				usable[server.Auth] = server
			}
		}
	}
	for _, auth := range []manifest.Auth{manifest.OAuth2, manifest.SigV4, manifest.Bearer, manifest.HeaderKey, manifest.Basic, manifest.NoAuth} {
		if server, offered := usable[auth]; offered {
			return server, nil
		}
	}
	return Server{}, fieldError{"security", fmt.Errorf(
		"it needs %.200q, and a tool can send one bearer token, header key, basic pair, OAuth 2 client token or SigV4 signature", slices.Sorted(maps.Keys(offers[0])))}
}

func serverOf(scheme openapi3.SecurityScheme, scopes []string) Server {
	switch {
	case strings.EqualFold(fmt.Sprint(scheme.Extensions["x-amazon-apigateway-authtype"]), "awsSigv4"):
		return Server{Auth: manifest.SigV4, Service: "execute-api"}
	case scheme.Type == "oauth2" && scheme.Flows != nil && scheme.Flows.ClientCredentials != nil:
		return Server{Auth: manifest.OAuth2, Scopes: scopes}
	case scheme.Type == "oauth2", scheme.Type == "openIdConnect", scheme.Type == "http" && strings.EqualFold(scheme.Scheme, "bearer"):
		return Server{Auth: manifest.Bearer}
	case scheme.Type == "http" && strings.EqualFold(scheme.Scheme, "basic"):
		return Server{Auth: manifest.Basic}
	case scheme.Type == "apiKey" && scheme.In == "header":
		return Server{Auth: manifest.HeaderKey, Header: scheme.Name}
	default:
		return Server{}
	}
}
