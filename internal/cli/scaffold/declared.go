package scaffold

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/cli/importer"
	"interlock/internal/declared"
	"interlock/internal/declared/manifest"
	"interlock/internal/declared/mcpclient"
	"interlock/internal/local/project"
	"interlock/shared/fault"
)

// FromOpenAPI adds a function whose tool.yaml is drafted from an operation.
func FromOpenAPI(p project.Project, name, file, operation string, vpc bool) (Made, error) {
	n, err := newNames(p, name, vpc)
	if err != nil {
		return Made{}, err
	}
	if strings.Contains(file, "://") {
		return Made{}, fault.New(fault.Usage, fault.CodeInvalidField, "--openapi takes a file; download the specification first")
	}
	draft, err := importer.FromOpenAPI(os.DirFS(filepath.Dir(file)), filepath.Base(file), operation)
	if err != nil {
		return Made{}, err
	}
	return declare(p, n, draft, nil)
}

// FromMCP adds a function whose tool.yaml is drafted from a tool of the server at a URL, or of the one that a command starts.
func FromMCP(ctx context.Context, p project.Project, name, address, operation string, vpc bool) (Made, error) {
	n, err := newNames(p, name, vpc)
	if err != nil {
		return Made{}, err
	}
	var command []string
	server := manifest.Server{Prefix: n.Env, Auth: manifest.Bearer}
	if p.Getenv(server.Secrets()[0]) == "" {
		server.Auth = manifest.NoAuth
	}
	parsed, err := url.Parse(address)
	if isURL := err == nil && parsed.Host != ""; !isURL {
		server.Auth, command, address = "", strings.Fields(address), ""
		for _, word := range command {
			server.Command = append(server.Command, config.Verbatim(word))
		}
	}
	offered, err := p.MCPTools(ctx, server, address)
	if err != nil {
		return Made{}, fmt.Errorf("%w\nIf the server needs a bearer token, put it in %s_API_KEY", err, n.Env)
	}
	lock, err := mcpclient.NewLock(offered, operation)
	if err != nil {
		return Made{}, err
	}
	draft, err := importer.FromMCP(offered[operation])
	if err != nil {
		return Made{}, err
	}
	draft.Server = importer.Server{Auth: server.Auth, Command: command}
	return declare(p, n, draft, &lock)
}

func declare(p project.Project, n toolNames, draft importer.Draft, lock *mcpclient.Lock) (Made, error) {
	folder, files := "functions/"+n.Function, map[string]string{manifest.File: draft.Text()}
	if lock != nil {
		files[mcpclient.LockFile] = lock.Text()
	}
	server := manifest.Server{Prefix: n.Env, Auth: draft.Server.Auth}
	data := struct {
		toolNames
		importer.Draft
		Secrets []string
	}{n, draft, server.Secrets()}
	var own []string
	written, err := create(p.Root, folder, map[string]string{"scenario.yaml": "declared_scenario.yaml", "stack.yaml": "stack.yaml"}, data, func() (err error) {
		own, err = writeAll(filepath.Join(p.Root, folder), files)
		return err
	})
	made := Made{Files: written}
	for _, name := range own {
		made.Files = append(made.Files, path.Join(folder, name))
	}
	for _, note := range draft.Notes {
		made.Notes = append(made.Notes, "Left out the optional "+note+".")
	}
	if draft.Server.Command != nil {
		made.Notes = append(made.Notes, "A server that is a command works on this machine, and cannot be deployed.")
	}
	made.Notes = append(made.Notes, "It does not build until "+path.Join(folder, manifest.File)+" says what only a person can:")
	for _, q := range draft.Questions() {
		made.Notes = append(made.Notes, "  "+q.Key+": "+q.Ask)
	}
	made.Next = []string{
		"answer those, delete the arguments that a model has no need of, and run: make generate",
		"name a test server and a call in " + folder + "/scenario.yaml, and run: interlock tools test " + n.Tool,
		"interlock new agent NAME --tool " + n.Tool,
	}
	return made, err
}

// Pin writes the definitions that a function's server now gives of the tools that it calls, and returns those that differ from before.
func Pin(ctx context.Context, p project.Project, function, address string) (changed []string, _ error) {
	tool, err := manifest.Load(p.Folder(function), function)
	if err != nil {
		return nil, declared.InFolder(function, err)
	}
	names := tool.MCPTools()
	if names == nil {
		return nil, fmt.Errorf("functions/%s calls no MCP server", function)
	}
	offered, err := p.MCPTools(ctx, tool.Server, address)
	if err != nil {
		return nil, fmt.Errorf("%w\nGive its URL with --mcp, or in %s", err, tool.Server.URLSetting())
	}
	lock, err := mcpclient.NewLock(offered, names...)
	if err != nil {
		return nil, err
	}
	was, _ := mcpclient.ReadLock(p.Folder(function)) // One that cannot be read is written anew.
	changed = slices.DeleteFunc(names, func(name string) bool { return was.Tools[name].SHA256 == lock.Tools[name].SHA256 })
	return changed, writeFile(p.Root, path.Join("functions", function, mcpclient.LockFile), lock.Text())
}
