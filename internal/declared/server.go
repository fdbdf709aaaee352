package declared

import (
	"context"
	"errors"
	"net/http"
	"os/exec"

	"interlock/internal/declared/manifest"
	"interlock/internal/declared/mcpclient"
	"interlock/internal/declared/template"
	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

const system = "the downstream system"

// Server sends declared requests, each once.
type Server struct {
	API rest.API
	MCP mcpclient.Dialer
	// Pins are the reviewed definitions. A tool that has none is called as it is.
	Pins    map[string]mcpclient.Pin
	headers http.Header
}

// Connect does no I/O.
func Connect(env tool.Env, declared manifest.Server) Server {
	s := Server{API: rest.NewWith(env, declared.URLSetting(), authOf(env, declared)), headers: http.Header{}}
	for name, value := range declared.Headers {
		s.headers.Set(name, string(value))
	}
	s.MCP = mcpclient.OverHTTP(s.API, s.headers)
	if declared.Command != nil && env.Getenv(declared.URLSetting()) == "" { // The checks put their proxy in its place.
		s.MCP = mcpclient.OverStdio(commandOf(env, declared))
	}
	return s
}

func authOf(env tool.Env, s manifest.Server) rest.Auth {
	switch s.Auth {
	case manifest.Bearer:
		return rest.Bearer(env, s.Secrets()[0])
	case manifest.HeaderKey:
		return rest.HeaderKey(env, s.Header, s.Secrets()[0])
	case manifest.Basic:
		return rest.Basic(env, s.Secrets()[0])
	case manifest.OAuth2:
		return rest.ClientCredentials(env, rest.OAuth2{TokenURL: s.TokenURLSetting(), ClientID: s.ClientIDSetting(), ClientSecret: s.Secrets()[0], Scopes: s.Scopes, Audience: s.Audience})
	case manifest.SigV4:
		return rest.SigV4(env, s.Service, s.Region)
	default:
		return rest.Auth{}
	}
}

// commandOf gives a server the secrets that are declared, and nothing else of the function's, such as the way to its ledger.
func commandOf(env tool.Env, s manifest.Server) func(context.Context) (*exec.Cmd, error) {
	secrets := map[string]tool.Secret{}
	for _, name := range s.Env {
		secrets[name] = env.Secret(name)
	}
	return func(ctx context.Context) (*exec.Cmd, error) {
		if env.Getenv("AWS_LAMBDA_FUNCTION_NAME") != "" {
			return nil, tool.Refuse(fault.Infrastructure, fault.CodeNotConfigured, "an MCP server that is a command cannot run on Lambda", "")
		}
		command := Command(s.Command, env.Getenv)
		command.Dir = s.Dir
		for name, secret := range secrets {
			value, err := secret(ctx)
			if err != nil {
				return nil, err
			}
			command.Env = append(command.Env, name+"="+value)
		}
		return command, nil
	}
}

// Command has only the environment that a program needs to be found and to run.
func Command[Word ~string](words []Word, getenv func(string) string) *exec.Cmd {
	command := exec.Command(string(words[0]))
	for _, word := range words[1:] {
		command.Args = append(command.Args, string(word))
	}
	command.Env = []string{}
	for _, name := range []string{"PATH", "HOME", "USER", "LANG", "TMPDIR"} {
		if value := getenv(name); value != "" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	return command
}

// Send returns a request's answer, as decoded JSON.
func (s Server) Send(ctx context.Context, request manifest.Request, scope template.Scope) (any, error) {
	got, err := s.send(ctx, request, scope, "")
	return got.body, err
}

// answer is a server's. nextQuery is that of the next page, if a header gives it.
type answer struct {
	body      any
	nextQuery *string
	// none is set by the API's own 404, beside its error.
	none bool
}

// send puts a query that the server gave in place of the request's own.
func (s Server) send(ctx context.Context, request manifest.Request, scope template.Scope, query string) (got answer, err error) {
	if request.MCP == "" {
		got, err = s.sendHTTP(ctx, request, scope, query)
		return got, unsendable(err)
	}
	arguments, err := scope.Fill(request.With(nil).Arguments.JSON)
	if err != nil {
		return got, unsendable(err)
	}
	got.body, err = s.MCP.Call(ctx, request.MCP, arguments, s.Pins)
	return got, err
}

// only returns the server with just the pin of one request, so that a look-up still works once the write has drifted.
func (s Server) only(request manifest.Request) Server {
	if pin, pinned := s.Pins[request.MCP]; pinned {
		s.Pins = map[string]mcpclient.Pin{request.MCP: pin}
	}
	return s
}

// unsendable refuses a call whose request lacks a value.
func unsendable(err error) error {
	unset, is := errors.AsType[template.Unset](err)
	switch {
	case !is:
		return err
	case unset.Path[0] == "caller":
		return tool.Refuse(fault.Usage, fault.CodeNotPermitted, "this tool needs "+unset.String()+", which the caller does not have", "Do not try this again.")
	default:
		return tool.Refuse(fault.Validation, fault.CodeInvalidArguments, "the request could not be formed, because "+unset.Error(), "")
	}
}
