package rest

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strings"

	"interlock/internal/aws/signed"
	"interlock/shared/tool"
)

// Auth is how an API knows the tool. The zero value sends no credentials.
type Auth struct {
	// authorize adds them to a request. Its errors say that nothing happened.
	authorize func(*http.Request) error
	// refused is told of a request that got a 401, and reports whether the next may fare better.
	refused func(*http.Request) bool
}

// Bearer sends a secret as a bearer token.
func Bearer(env tool.Env, secret string) Auth {
	return inHeader("Authorization", env.Secret(secret), func(token string) string { return "Bearer " + token })
}

// HeaderKey sends a secret as the whole value of a header, such as X-Api-Key.
func HeaderKey(env tool.Env, header, secret string) Auth {
	return inHeader(header, env.Secret(secret), func(key string) string { return key })
}

// Basic sends a secret of the form user:password. One with no colon is a user with an empty password.
func Basic(env tool.Env, secret string) Auth {
	return inHeader("Authorization", env.Secret(secret), func(pair string) string {
		user, password, _ := strings.Cut(pair, ":")
		encoded := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		env.Conceal(password, encoded)
		return "Basic " + encoded
	})
}

func inHeader(name string, secret tool.Secret, spell func(string) string) Auth {
	return Auth{authorize: func(request *http.Request) error {
		text, err := secret(request.Context())
		request.Header.Set(name, spell(text))
		return err
	}}
}

// SigV4 signs with the function's own role, for a service such as execute-api or lambda. An empty region is the function's.
func SigV4(env tool.Env, service, region string) Auth {
	cfg := env.AWS
	cfg.Region = cmp.Or(region, cfg.Region)
	signer := signed.NewSigner(cfg, service)
	return Auth{authorize: func(request *http.Request) error {
		if cfg.Credentials == nil || cfg.Region == "" {
			return notConfigured("the tool has no AWS credentials or region to sign with")
		}
		if err := signer.Sign(request); err != nil {
			return tool.TryLater("secret_unavailable", "the tool could not get its AWS credentials")
		}
		env.Conceal(request.Header.Get("X-Amz-Security-Token"))
		return nil
	}}
}
