package rest

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"interlock/shared/tool"
)

// OAuth2 is a client that gets tokens by its own credentials.
type OAuth2 struct {
	// TokenURL and ClientID are the names of settings, and ClientSecret that of a secret.
	TokenURL, ClientID, ClientSecret string
	Scopes                           []string
	// Audience is for an issuer that asks for one.
	Audience string
}

// ClientCredentials keeps a token until it expires or is refused.
func ClientCredentials(env tool.Env, client OAuth2) Auth {
	t := &tokens{env: env, client: client, secret: env.Secret(client.ClientSecret)}
	return Auth{authorize: t.authorize, refused: t.refused}
}

type tokens struct {
	env    tool.Env
	client OAuth2
	secret tool.Secret

	mu    sync.Mutex
	token *oauth2.Token
	// fetchedFor is the request that the token was fetched for.
	fetchedFor *http.Request
}

func (t *tokens) authorize(request *http.Request) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.token.Valid() {
		token, err := t.fetch(request.Context())
		if err != nil {
			return err
		}
		t.token, t.fetchedFor = token, request
		t.env.Conceal(token.AccessToken)
	}
	t.token.SetAuthHeader(request)
	return nil
}

// refused drops the token, which may have been revoked. If a new one is refused, the credentials are at fault.
func (t *tokens) refused(request *http.Request) (stale bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.token = nil
	return request != t.fetchedFor
}

func (t *tokens) fetch(ctx context.Context) (*oauth2.Token, error) {
	endpoint, urlErr := settingURL(t.env, t.client.TokenURL)
	id, idErr := t.env.Require(t.client.ClientID)
	secret, secretErr := t.secret(ctx)
	if err := cmp.Or(urlErr, idErr, secretErr); err != nil {
		return nil, err
	}
	cfg := clientcredentials.Config{ClientID: id, ClientSecret: secret, TokenURL: endpoint.String(), Scopes: t.client.Scopes}
	if t.client.Audience != "" {
		cfg.EndpointParams = url.Values{"audience": {t.client.Audience}}
	}
	token, err := cfg.Token(context.WithValue(ctx, oauth2.HTTPClient, Once()))
	if err == nil {
		return token, nil
	}
	if refusal, answered := errors.AsType[*oauth2.RetrieveError](err); answered {
		switch status := refusal.Response.StatusCode; {
		case status == http.StatusTooManyRequests:
			return nil, tool.Throttled(issuer, RetryAfter(refusal.Response))
		case status < http.StatusInternalServerError && status != http.StatusRequestTimeout:
			return nil, tool.BadCredentials(issuer)
		}
	}
	return nil, tool.TryLater("downstream_unavailable", issuer+" gave no token")
}

const issuer = "the token's issuer"
