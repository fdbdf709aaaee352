package declared

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"

	"interlock/internal/base/reason"
	"interlock/internal/base/redact"
	"interlock/internal/declared/manifest"
	"interlock/internal/declared/mcpclient"
	"interlock/internal/declared/template"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

// binding has the functions of a declared tool's Spec.
type binding struct {
	*manifest.Tool
	server Server
}

func scopeOf(call tool.Call, arguments json.RawMessage) template.Scope {
	facts, _ := tool.Pinned[json.RawMessage](call) // Most pin nothing.
	return template.Scope{
		template.Input: template.Decoded(arguments), "caller": template.Decoded(call.Actor), "key": call.IdempotencyKey, "facts": template.Decoded(facts),
	}
}

func (b binding) prepare(ctx context.Context, call tool.Call, arguments json.RawMessage) (plan tool.Plan, err error) {
	scope := scopeOf(call, arguments)
	if b.Facts.Value != nil {
		facts, err := b.facts(ctx, scope)
		if err != nil {
			return plan, err
		}
		plan.Facts, scope["facts"] = facts, facts
		if b.Pinned != nil {
			pinned := maps.Clone(facts)
			maps.DeleteFunc(pinned, func(name string, _ any) bool { return !slices.Contains(b.Pinned, name) })
			plan.Pinned = pinned
		}
	}
	if b.Tenancy == contract.ByResource {
		if owner, unset := scope.Fill(b.Tenants.JSON); unset == nil { // What has no owner is nobody's.
			plan.Tenant = template.String(owner)
		}
	}
	plan.Preview, _ = scope.Text(b.Preview, func(value string) string { return reason.Line(value) }) // A fact that is not there is shown as null.
	return plan, nil
}

// facts refuses a call on an answer that lacks one, since policy must not rule without it.
func (b binding) facts(ctx context.Context, scope template.Scope) (map[string]any, error) {
	body, err := b.server.Send(ctx, b.Facts.Value.Request, scope)
	if err != nil {
		return nil, ofRead(err)
	}
	facts, _ := b.FactsShape.Pick(body, scope).(map[string]any)
	schema := b.FactsShape.Schema(true)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if facts[name] == nil && !slices.Contains(schema.Required, name) {
			continue
		}
		if resolved, err := contract.NewSchema(schema.Properties[name]); err != nil || facts[name] == nil || !conforms(resolved, facts[name]) {
			return nil, tool.Refuse(fault.Infrastructure, fault.CodeAnswerMalformed, system+" did not give the fact "+name+" as it is declared", "")
		}
	}
	return facts, nil
}

func conforms(schema *contract.Schema, value any) bool {
	encoded, err := json.Marshal(value)
	if err == nil {
		_, err = schema.Conform(encoded)
	}
	return err == nil
}

func (b binding) execute(ctx context.Context, call tool.Call, arguments json.RawMessage) (json.RawMessage, error) {
	scope := scopeOf(call, arguments)
	body, err := b.server.Send(ctx, b.Call.Request, scope)
	result := template.At(body, redact.Steps(b.Call.Result))
	switch {
	case err != nil && b.Risk == contract.Read:
		return nil, ofRead(err)
	case err != nil:
		return nil, b.ofWrite(err)
	case b.Call.Failed.Met(body):
		return nil, failure(body)
	case b.Call.Failed.Met(result):
		return nil, failure(result)
	case result == nil && b.Call.Result != "":
		return nil, b.unreadable()
	case result == nil && b.Output.JSON == nil:
		return json.RawMessage("{}"), nil
	default:
		return json.Marshal(b.OutputShape.Pick(result, scope))
	}
}

func (b binding) unreadable() error {
	if b.Risk == contract.Read {
		return ofRead(tool.Malformed(system))
	}
	return tool.Malformed(system)
}

func failure(body any) *contract.Error {
	encoded, _ := json.Marshal(body) // It has been JSON before.
	return refusal(system+" reports that it failed", reason.In(encoded))
}

func refusal(what, why string) *contract.Error {
	why = reason.Excerpt(reason.Line(why))
	if why != "" {
		what += ": " + why
	}
	return tool.Refuse(fault.Conflict, fault.CodeDownstreamRefused, what, "")
}

// ofRead ends a read on an answer that asking again would only repeat.
func ofRead(err error) error {
	if errored, is := errors.AsType[mcpclient.Errored](err); is {
		return refusal("the MCP tool answered with an error", errored.Text)
	}
	if known, is := errors.AsType[*contract.Error](err); is && (known.Code == fault.CodeAnswerTooLarge || known.Code == fault.CodeAnswerMalformed) {
		return tool.Refuse(known.Category, known.Code, known.SafeMessage, "")
	}
	return err
}

// ofWrite takes an MCP tool's error for a refusal only if a person has said that it is one.
func (b binding) ofWrite(err error) error {
	errored, is := errors.AsType[mcpclient.Errored](err)
	switch {
	case !is:
		return err
	case slices.ContainsFunc(b.Call.Refusals, func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(errored.Text) }):
		return refusal("the MCP tool refused the call", errored.Text)
	default:
		return tool.Errored(refusal("the MCP tool answered with an error", errored.Text).SafeMessage)
	}
}

// reconcile prefers a match that stands to one that failed.
func (b binding) reconcile(ctx context.Context, call tool.Call, arguments json.RawMessage) (found tool.Finding[json.RawMessage], _ error) {
	scope := scopeOf(call, arguments)
	for item, err := range b.server.Search(ctx, b.LookUp.Value.Search, scope) {
		switch {
		case err != nil:
			return tool.Finding[json.RawMessage]{}, ofRead(err)
		case b.Call.Failed.Met(item):
			found.Failed = failure(item)
		default:
			output, err := json.Marshal(b.OutputShape.Pick(item, scope))
			return tool.First([]json.RawMessage{output}, err)
		}
	}
	return found, nil
}

func (b binding) pending(output json.RawMessage) bool {
	return b.Call.Pending.Met(template.Decoded(output))
}

func undoScope(call tool.Call, arguments, output json.RawMessage) template.Scope {
	scope := scopeOf(call, arguments)
	scope["output"] = template.Decoded(output)
	return scope
}

func (b binding) undo(ctx context.Context, call tool.Call, arguments, output json.RawMessage) error {
	body, err := b.server.only(b.Undo.Request).Send(ctx, b.Undo.Request, undoScope(call, arguments, output))
	if err == nil && b.Undo.Failed.Met(body) {
		return failure(body)
	}
	return b.ofWrite(err)
}

func (b binding) reconcileUndo(ctx context.Context, call tool.Call, arguments, output json.RawMessage) (tool.Finding[struct{}], error) {
	for _, err := range b.server.Search(ctx, *b.Undo.LookUp, undoScope(call, arguments, output)) {
		return tool.First([]struct{}{{}}, ofRead(err))
	}
	return tool.Finding[struct{}]{}, nil
}
