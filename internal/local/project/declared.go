package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/declared"
	"interlock/internal/declared/manifest"
	"interlock/internal/local/scenario"
	"interlock/shared/tool"
)

// listsWithin leaves a command time to start.
const listsWithin = 30 * time.Second

// IsDeclared reports whether a function has a tool.yaml.
func (p Project) IsDeclared(function string) bool {
	_, err := fs.Stat(p.functions(), path.Join(function, manifest.File))
	return err == nil
}

// DeclaredFunctions lists those that have.
func (p Project) DeclaredFunctions() (names []string) {
	files, _ := fs.Glob(p.functions(), "tool-*/"+manifest.File) // The pattern is sound.
	for _, file := range files {
		names = append(names, path.Dir(file))
	}
	return names
}

// Folder is a function's.
func (p Project) Folder(function string) fs.FS {
	folder, _ := fs.Sub(p.functions(), function) // The name is a folder's.
	return folder
}

// Declaration reads a function's tool.yaml.
func (p Project) Declaration(function string) (declared.Declaration, error) {
	return declared.Load(p.Folder(function), function)
}

// Undeployable is the error for each tool that works only on this machine.
func (p Project) Undeployable() (err error) {
	for _, function := range p.DeclaredFunctions() {
		if d, loadErr := p.Declaration(function); loadErr == nil && d.Server.Command != nil {
			err = errors.Join(err, fmt.Errorf("functions/%s cannot be deployed: its MCP server is a command, which Lambda cannot run. "+
				"Serve it over Streamable HTTP, and take command out of its %s", function, manifest.File))
		}
	}
	return err
}

// Getenv returns one of the project's environment variables.
func (p Project) Getenv(name string) string { return scenario.Getenv(p.Env)(name) }

// MCPTools asks a server for its tools, with settings and secrets from the project's environment. An address takes the place of its URL.
func (p Project) MCPTools(ctx context.Context, server manifest.Server, address string) (map[string]*mcp.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, listsWithin)
	defer cancel()
	if address != "" {
		p.Env = append(slices.Clip(p.Env), server.URLSetting()+"="+address)
	}
	env := tool.Env{Getenv: p.Getenv, ReadSecret: func(_ context.Context, name string) (string, error) { return strings.TrimSpace(p.Getenv(name)), nil }}
	if server.Auth == manifest.SigV4 {
		env.AWS, _ = config.LoadDefaultConfig(ctx) // Signing says what is missing.
	}
	server.Dir = p.Root
	tools, err := declared.Connect(env, server).MCP.Tools(ctx)
	if err != nil {
		return nil, fmt.Errorf("asking the MCP server for its tools: %w", err)
	}
	return tools, nil
}
