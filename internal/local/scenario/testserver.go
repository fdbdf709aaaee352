package scenario

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/declared/manifest"
	"interlock/internal/declared/template"
)

// TestServer is a real server of the user's, which takes the place of a declared tool's sandbox.
type TestServer struct {
	URL string `yaml:"url"`
	// Command starts an MCP server that speaks on standard input and output, with Env.
	Command []config.Verbatim          `yaml:"command"`
	Env     map[string]config.Verbatim `yaml:"env"`
	// Setup is sent before each trial. Count lists the records that an effect adds to or takes from.
	Setup []manifest.Request `yaml:"setup"`
	Count *manifest.Search   `yaml:"count"`
}

// trialRoots are what a call, a setup or a count can refer to.
func trialRoots() []string { return []string{"trial", "setup", "dir"} }

func (s *Scenario) checkTestServer(doc *config.Document) {
	server, at := s.TestServer, func(keys ...string) []string { return append([]string{"test_server"}, keys...) }
	switch {
	case s.Declared == nil:
		doc.Report(at(), "only a tool that has a tool.yaml can use a test server; a tool in Go has a sandbox")
		return
	case s.Sandbox != "":
		doc.Report(at(), "give a sandbox or a test server, and not both")
	case (server.URL == "") == (len(server.Command) == 0) || (server.Command != nil && s.Declared.Call.MCP == ""):
		doc.Report(at(), "a test server needs a url or, if it is an MCP server, a command")
	}
	for i, request := range server.Setup {
		s.Declared.CheckRequest(doc, at("setup", fmt.Sprint(i)), manifest.Search{Request: request}, trialRoots()...)
	}
	if server.Count != nil {
		s.Declared.CheckRequest(doc, at("count"), *server.Count, trialRoots()...)
	}
}

// standIns gives each setting and secret of a declared tool a value, so that none comes from the user's real environment.
func (s *Scenario) standIns() {
	server := s.Declared.Server
	env := map[string]config.Verbatim{server.URLSetting(): "$SANDBOX_URL"}
	if server.Auth == manifest.OAuth2 {
		env[server.TokenURLSetting()], env[server.ClientIDSetting()] = "$SANDBOX_URL/token", "test-client"
	}
	for _, name := range server.Secrets() {
		env[name] = "test-secret"
	}
	maps.Copy(env, s.Env)
	s.Env = env
}

// Environment returns a scope in which $env.NAME is one of the user's variables.
func Environment(env []string) template.Scope {
	variables := map[string]any{}
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		variables[name] = value
	}
	return template.Scope{"env": variables}
}

// Getenv looks variables up in a list of NAME=value, in which the last of a name counts.
func Getenv(env []string) func(name string) string {
	return func(name string) string {
		for _, setting := range slices.Backward(env) {
			if value, is := strings.CutPrefix(setting, name+"="); is {
				return value
			}
		}
		return ""
	}
}

// WithEnvironment fills in the variables that a scenario with a test server names, since its credentials cannot be committed.
func (s Scenario) WithEnvironment(env []string) (_ Scenario, err error) {
	if s.TestServer == nil {
		return s, nil
	}
	scope := Environment(env)
	scope["SANDBOX_URL"] = "$SANDBOX_URL"
	s.Env = maps.Clone(s.Env)
	for name, value := range s.Env {
		filled, unset := scope.Verbatim(string(value))
		s.Env[name], err = config.Verbatim(filled), errors.Join(err, unset)
	}
	return s, err
}

// Fill returns the call with its references filled in.
func (c Call) Fill(scope template.Scope) (_ Call, err error) {
	for _, arguments := range []*Arguments{&c.Arguments, &c.SupersededBy, &c.Previous} {
		var unset error
		*arguments, unset = arguments.Fill(scope)
		err = errors.Join(err, unset)
	}
	c.Caller.Attributes = maps.Clone(c.Caller.Attributes)
	for name, value := range c.Caller.Attributes {
		var unset error
		c.Caller.Attributes[name], unset = scope.Verbatim(value)
		err = errors.Join(err, unset)
	}
	return c, err
}

// Fill returns the arguments with their references filled in.
func (a Arguments) Fill(scope template.Scope) (Arguments, error) {
	if a == nil {
		return nil, nil
	}
	filled, err := scope.Fill(map[string]any(a))
	object, _ := filled.(map[string]any)
	return object, err
}
