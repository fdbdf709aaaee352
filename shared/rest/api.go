package rest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"interlock/internal/base/oneshot"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

const system = "the downstream system"

// MaxBodyBytes is the most of an answer that is read.
const MaxBodyBytes = 4 << 20

// Once returns an HTTP client that never repeats a request, for any vendor's library. By default, net/http follows
// redirects, and resends a request when a reused connection breaks or an HTTP/2 stream is reset. Its errors suit tool.Unsent.
func Once() *http.Client { return oneshot.Client() }

// API is one API.
type API struct {
	env     tool.Env
	setting string
	auth    Auth
	http    *http.Client
}

// New returns the API whose base URL is in a setting, and whose bearer token is in a secret.
func New(env tool.Env, baseSetting, tokenSecret string) API {
	return NewWith(env, baseSetting, Bearer(env, tokenSecret))
}

// NewWith is New for any kind of credentials.
func NewWith(env tool.Env, baseSetting string, auth Auth) API {
	return API{env: env, setting: baseSetting, auth: auth, http: Once()}
}

// URL returns the base URL.
func (api API) URL() (*url.URL, error) { return settingURL(api.env, api.setting) }

func settingURL(env tool.Env, setting string) (*url.URL, error) {
	text, err := env.Require(setting)
	if err != nil {
		return nil, err
	}
	parsed, err := url.Parse(text)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		return nil, notConfigured("the request could not be formed; " + setting + " must be an http or https URL")
	}
	return parsed, nil
}

func notConfigured(why string) error {
	return tool.Refuse(fault.Internal, fault.CodeNotConfigured, why, "")
}

// RoundTrip adds the credentials to a request of your own making, and sends it once. Give its answer to Classify.
func (api API) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if api.auth.authorize != nil {
		if err := api.auth.authorize(request); err != nil {
			return nil, err
		}
	}
	for name, values := range request.Header {
		if strings.ContainsFunc(strings.Join(values, ""), unicode.IsControl) { // net/http refuses it too, but not in a way that proves that nothing was sent.
			return nil, tool.Refuse(fault.Validation, fault.CodeInvalidArguments, fmt.Sprintf("the header %s cannot hold a line break or a control character", name), "")
		}
	}
	response, err := api.http.Do(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized && api.auth.refused != nil && api.auth.refused(request) {
		_ = response.Body.Close() // It was not read.
		return nil, tool.TryLater("token_expired", system+" no longer takes the tool's token")
	}
	return response, tool.Unsent(err)
}

// ReadBody reads to the end, since only there does a body say that it was cut short or fails its checksum.
func ReadBody(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, tool.TooLarge(system, MaxBodyBytes)
	}
	return body, err
}

// Escape keeps a value whole in a path or a query.
func Escape(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }
