package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/cli/stack"
	"interlock/internal/declared"
)

// checkDefinitions compares each MCP server's tools with those that were reviewed.
func (e *exam) checkDefinitions(ctx context.Context) {
	for _, function := range e.Project.DeclaredFunctions() {
		if d, err := e.Project.Declaration(function); err == nil && d.Call.MCP != "" {
			e.check(ctx, "MCP server of "+d.Name, func(ctx context.Context) Finding { return e.definitions(ctx, d) })
		}
	}
}

// definitions takes a stack's settings from its parameters, and a secret only from the environment.
func (e *exam) definitions(ctx context.Context, d declared.Declaration) Finding {
	p, needed := e.Project, slices.Concat(d.Server.Settings(), d.Server.Secrets())
	p.Env = slices.Clone(p.Env)
	for _, setting := range d.Server.Settings() {
		if value := e.stack.Parameters[stack.ParameterOf(setting)]; value != "" {
			p.Env = append(p.Env, setting+"="+value)
		}
	}
	if unset := slices.DeleteFunc(needed, func(name string) bool { return p.Getenv(name) != "" }); len(unset) > 0 {
		return off("its definitions were not checked", "Set "+strings.Join(unset, " and ")+".")
	}
	offered, err := p.MCPTools(ctx, d.Server, "")
	if err != nil {
		return failed(err, "Check that it is running, and that this machine can reach it.")
	}
	drifted := slices.DeleteFunc(d.MCPTools(), func(name string) bool { return d.Lock.Tools[name].Holds(offered[name]) })
	if len(drifted) > 0 {
		return failed(fmt.Errorf("the definition of %s has changed or is gone, so calls are refused", strings.Join(drifted, " and ")),
			"Run interlock tools pin "+d.Name+", review the change, and deploy.")
	}
	return fine("its definitions are those that were reviewed")
}
