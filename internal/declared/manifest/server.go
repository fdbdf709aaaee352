package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/config"
)

// Auth is a kind of credentials.
type Auth string

// The kinds.
const (
	NoAuth    Auth = "none"
	Bearer    Auth = "bearer"
	HeaderKey Auth = "header"
	Basic     Auth = "basic"
	OAuth2    Auth = "oauth2"
	SigV4     Auth = "sigv4"
)

// Server is how the tool reaches its system. The URL is always a setting, so that no test reaches the real one by default.
type Server struct {
	// Prefix starts the names of its settings and secrets.
	Prefix   string   `yaml:"settings"`
	Auth     Auth     `yaml:"auth"`
	Header   string   `yaml:"header"`
	Scopes   []string `yaml:"scopes"`
	Audience string   `yaml:"audience"`
	Service  string   `yaml:"service"`
	Region   string   `yaml:"region"`
	// Headers go with every request.
	Headers map[string]config.Verbatim `yaml:"headers"`
	// Command starts an MCP server that speaks on standard input and output. Env are the secrets that it is given.
	Command []config.Verbatim `yaml:"command"`
	Env     []string          `yaml:"env"`
	// Dir is where the command is run, if not where its caller is.
	Dir string `yaml:"-"`
}

// URLSetting names the base URL of an API, or the endpoint of an MCP server.
func (s Server) URLSetting() string { return s.Prefix + "_API_BASE" }

// TokenURLSetting names an OAuth 2 issuer's endpoint.
func (s Server) TokenURLSetting() string { return s.Prefix + "_TOKEN_URL" }

// ClientIDSetting names an OAuth 2 client's ID.
func (s Server) ClientIDSetting() string { return s.Prefix + "_CLIENT_ID" }

// Settings lists those that the tool needs.
func (s Server) Settings() []string {
	switch {
	case s.Command != nil:
		return nil
	case s.Auth == OAuth2:
		return []string{s.URLSetting(), s.TokenURLSetting(), s.ClientIDSetting()}
	default:
		return []string{s.URLSetting()}
	}
}

// Secrets lists those that the tool needs. Unless it starts a command, there is one at most.
func (s Server) Secrets() []string {
	switch s.Auth {
	case Bearer, HeaderKey, Basic:
		return []string{s.Prefix + "_API_KEY"}
	case OAuth2:
		return []string{s.Prefix + "_CLIENT_SECRET"}
	default:
		return s.Env
	}
}

var settingName = regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)*$`)

func (c checker) server() {
	s, at := &c.Server, func(key string) []string { return []string{"server", key} }
	s.Prefix = cmp.Or(s.Prefix, strings.ToUpper(c.Name))
	if s.Command != nil {
		s.Auth = cmp.Or(s.Auth, NoAuth)
		c.require(len(s.Command) > 0 && s.Auth == NoAuth && c.Call.MCP != "", at("command"), "a command is the program and arguments of an MCP server, which takes its secrets by env and not by auth")
	}
	s.Auth = cmp.Or(s.Auth, Bearer)
	kinds := []Auth{Bearer, HeaderKey, Basic, OAuth2, SigV4, NoAuth}
	c.require(slices.Contains(kinds, s.Auth), at("auth"), "auth is %q; it must be one of %q", s.Auth, kinds)
	for _, name := range append([]string{s.Prefix}, s.Env...) {
		c.require(settingName.MatchString(name), at("settings"), "%.80q cannot name a setting; use capitals, digits and _", name)
	}
	c.require((s.Auth == HeaderKey) == headerName.MatchString(s.Header), at("header"), "header names the one that holds the key, and goes with auth: header")
	c.require((s.Auth == SigV4) == (s.Service != "") && (s.Region == "" || s.Auth == SigV4), at("service"), "service, such as execute-api, and any region go with auth: sigv4")
	c.require(s.Auth == OAuth2 || (s.Scopes == nil && s.Audience == ""), at("scopes"), "scopes and audience go with auth: oauth2")
	c.require(s.Env == nil || s.Command != nil, at("env"), "env goes with a command")
	for name := range s.Headers {
		c.header(at("headers"), name)
	}
}
