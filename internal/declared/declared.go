// Package declared makes a tool of a tool.yaml. It gives the kit a Spec, as a tool in Go does, and so has the same ledger and checks.
package declared

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"interlock/internal/declared/manifest"
	"interlock/internal/declared/mcpclient"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// Declaration is a function's tool.yaml, with the definitions that it pins.
type Declaration struct {
	*manifest.Tool
	Lock mcpclient.Lock
}

// Load reads the folder of a function, such as tool-grant-credit.
func Load(folder fs.FS, function string) (d Declaration, err error) {
	d.Tool, err = manifest.Load(folder, function)
	if err == nil {
		d.Lock, err = mcpclient.ReadLock(folder, d.MCPTools()...)
	}
	return d, InFolder(function, err)
}

// InFolder gives each line of an error about a function's files that file's whole path.
func InFolder(function string, err error) error {
	if err == nil {
		return nil
	}
	folder := "functions/" + function + "/"
	return fmt.Errorf("%s%s", folder, strings.ReplaceAll(err.Error(), "\n", "\n"+folder))
}

// Tools is the function's wiring.
func (d Declaration) Tools(env tool.Env) []tool.Tool {
	b := binding{Tool: d.Tool, server: Connect(env, d.Server)}
	b.server.Pins = map[string]mcpclient.Pin{}
	for _, name := range d.MCPTools() {
		b.server.Pins[name] = d.Lock.Tools[name]
	}
	spec := d.spec()
	spec.Execute = b.execute
	if d.Facts.Value != nil || d.Preview != "" {
		spec.Prepare = b.prepare
	}
	if d.LookUp.Value != nil {
		spec.Reconcile = b.reconcile
	}
	if d.Call.Pending != nil {
		spec.Pending = b.pending
	}
	if d.Undo != nil {
		spec.Compensate = &tool.Compensation[json.RawMessage, json.RawMessage]{Execute: b.undo}
		if d.Undo.LookUp != nil {
			spec.Compensate.Reconcile = b.reconcileUndo
		}
	}
	return []tool.Tool{tool.New(spec)}
}

// spec is all but its functions.
func (d Declaration) spec() tool.Spec[json.RawMessage, json.RawMessage] {
	server := "The server at " + d.Server.URLSetting()
	if d.Server.Command != nil {
		server = fmt.Sprint("The MCP server that ", d.Server.Command[0], " starts")
	}
	spec := tool.Spec[json.RawMessage, json.RawMessage]{
		Name: d.Name, Version: int(d.Version), Owner: d.Owner, Purpose: d.Purpose, Risk: d.Risk, System: server,
		Guidance: contract.Guidance(d.Guidance), ModelText: d.ModelText,
		Trusted: d.Trusted, TrustedWhen: manifest.Conditions(d.TrustedWhen), TrustedNames: d.TrustedNames,
		Timeout: time.Duration(d.Timeout), Runs: (*contract.Execution)(d.Runs),
		Schemas: &tool.Schemas{Input: d.InputSchema, Output: d.OutputShape.Schema(false), Normalized: d.Normalize},
		Access: contract.Access{
			Roles: d.Roles, Tenants: d.TenantList, Tenancy: d.Tenancy, ActsAs: contract.AsService,
			Resources: "What " + name(d.Call.Request) + " reaches.", AlwaysApprove: d.AlwaysApprove, NotApprovedBy: d.NotApprovedBy,
		},
		Data: tool.Data{
			Classification: d.Classification, Redacted: d.Redacted, Hidden: d.Hidden, Masked: d.Masked,
			Retention: time.Duration(d.Retention), Residency: "The server's.", Secrets: d.Server.Secrets(), Network: []string{server},
		},
	}
	if facts := d.Facts.Value; facts != nil {
		spec.Schemas.Facts, spec.Immaterial = d.FactsShape.Schema(true), facts.Immaterial
	}
	if d.Risk != contract.Read {
		spec.Effect = d.effect()
	}
	return spec
}

func (d Declaration) effect() *tool.Effect {
	e := &tool.Effect{
		KeyFields: d.SameCall, ResourceField: d.SameCall[0], Scope: d.KeyScope, Window: time.Duration(d.Window),
		AmountField: d.Amount, CurrencyField: d.Currency, CanFailLater: d.Call.Pending != nil, Receipt: contract.Receipt(d.Receipt),
		LookUp: "In the server's own records, look for what " + name(d.Call.Request) + " would have made.",
		Undo:   contract.Undo{By: contract.Never, Note: "No way to undo it is declared."},
	}
	if d.Key.Value != nil {
		e.DownstreamKey = time.Duration(d.Key.Value.Lasts)
	}
	if lookUp := d.LookUp.Value; lookUp != nil {
		e.LookUp, e.Settle = "Look for it with "+name(lookUp.Request)+".", time.Duration(lookUp.Settle)
	}
	switch {
	case d.SetsState:
		e.Undo = contract.Undo{By: contract.Superseded, Note: "Set it again."}
	case d.Undo != nil:
		e.Undo = contract.Undo{By: contract.Compensated, Note: "It is undone with " + name(d.Undo.Request) + "."}
	}
	return e
}

func name(r manifest.Request) string { return cmp.Or(r.MCP, strings.TrimSpace(r.HTTP)) }
