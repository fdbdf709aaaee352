package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/strict"
	"interlock/internal/prove/workbench"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// refusedByHarness plays a call, and requires it to be rejected.
func (e exam) refusedByHarness(what string, caller actor.Actor, arguments json.RawMessage, codes ...string) error {
	_, call, err := e.Play(e.ctx, caller, arguments)
	if err != nil {
		return err
	}
	return is(*call.Outcome, what, contract.Rejected, codes...)
}

// refusedByTool sends a request that no harness has checked, and requires it to be rejected.
func (e exam) refusedByTool(what string, request contract.Request, codes ...string) error {
	response, err := e.Invoke(e.ctx, request)
	if err != nil {
		return fmt.Errorf("%s, sent straight to the tool: %w", what, err)
	}
	return is(response.Outcome, what+", sent straight to the tool,", contract.Rejected, codes...)
}

// prepare goes straight to the tool, and requires a ticket for a write.
func (e exam) prepare(request contract.Request) (*contract.Prepared, error) {
	response, err := e.Invoke(e.ctx, request)
	if err == nil {
		err = is(response.Outcome, "prepare", contract.Succeeded)
	}
	if err == nil && response.Prepared.Blocker != nil {
		err = errors.New("prepare gave a blocker, though no write is unsettled")
	}
	return response.Prepared, err
}

// granted returns the request that would execute the scenario's call, after any dry run.
func (e exam) granted() (contract.Request, error) {
	request := contract.Request{Op: contract.Prepare, Version: e.Tool.Version, Actor: e.Call.Caller, Call: "suite", Arguments: e.Call.Arguments.JSON()}
	for e.Tool.Prepares {
		prepared, err := e.prepare(request)
		if err != nil {
			return request, err
		}
		request.Arguments, request.Ticket = prepared.Arguments, prepared.Ticket
		if !e.Tool.IsDryRun(request.Arguments) || prepared.Predetermined.Status != contract.Previewed {
			break
		}
		request.Arguments = with(request.Arguments, contract.PreviewField, contract.Fields(prepared.Predetermined.Output)[contract.PreviewField])
	}
	request.Op = contract.Execute
	return request, nil
}

// with sets a field, or with no value removes it.
func with(arguments json.RawMessage, field string, value json.RawMessage) json.RawMessage {
	fields := contract.Fields(arguments)
	fields[field] = value
	if value == nil {
		delete(fields, field)
	}
	changed, _ := json.Marshal(fields) // It has been JSON before.
	return changed
}

func (e exam) malformed() error {
	request, err := e.granted()
	if err != nil {
		return err
	}
	sound, input := request.Arguments, e.Tool.Input.Document()
	calls := map[string]json.RawMessage{"a call that is a list": []byte("[]")}
	for _, field := range append([]string{"no_such_field", "tenant"}, e.Tool.Forbidden...) {
		calls["a call with "+field] = with(sound, field, []byte(`"x"`))
	}
	for _, field := range input.Required {
		calls["a call without "+field] = with(sound, field, nil)
	}
	for field, schema := range input.Properties {
		calls["a call with the wrong type of "+field] = with(sound, field, []byte(`[{"x":[]}]`))
		if schema.MaxLength != nil && *schema.MaxLength < 100_000 {
			calls["a call with too long a "+field] = with(sound, field, []byte(`"`+strings.Repeat("x", *schema.MaxLength+1)+`"`))
		}
		if schema.Minimum != nil {
			calls["a call with too small a "+field] = with(sound, field, fmt.Appendf(nil, "%.0f", *schema.Minimum-1))
		}
	}
	var failures []error
	for _, what := range slices.Sorted(maps.Keys(calls)) {
		if _, rejection := e.Tool.CheckInput(calls[what]); rejection == nil {
			continue // This schema happens to allow it.
		}
		request.Arguments = calls[what]
		codes := []string{"invalid_arguments", "forbidden_field"}
		failures = append(failures, e.refusedByHarness(what, e.Call.Caller, calls[what], codes...), e.refusedByTool(what, request, codes...))
	}
	request.Arguments = with(sound, contract.PreviewField, nil)
	if e.Tool.IsDryRun(request.Arguments) {
		failures = append(failures, e.refusedByTool("a bulk write that had no dry run", request, "preview_stale"))
	}
	return errors.Join(append(failures, e.wantEffects(0, "after malformed calls"))...)
}

func (e exam) unauthorized() error {
	request, err := e.granted()
	if err != nil {
		return err
	}
	roleless, stranger := e.Call.Caller, e.Call.Caller
	roleless.Roles, stranger.ID = nil, "someone-else"
	callers := map[string]actor.Actor{"a caller with no role": roleless, "a caller who is not listed": stranger}
	for _, id := range e.Tool.Access.Barred {
		stranger.ID = id
		callers["the barred caller "+id] = stranger
	}
	var failures []error
	for what, caller := range callers {
		if e.Tool.Access.Refuses(caller) != "" {
			request.Actor = caller
			failures = append(failures, e.refusedByHarness(what, caller, e.Call.Arguments.JSON(), "not_permitted", "denied_by_policy"), e.refusedByTool(what, request, "not_permitted"))
		}
	}
	request.Actor, request.Ticket = e.Call.Caller, nil
	if e.Tool.Writes() {
		if response, err := e.Invoke(e.ctx, request); err == nil {
			failures = append(failures, is(response.Outcome, "a write with no ticket", contract.Rejected))
		}
	}
	return errors.Join(append(failures, e.Deploy(workbench.ForbidAll, e.Catalog),
		e.refusedByHarness("a call that policy forbids", e.Call.Caller, e.Call.Arguments.JSON(), "denied_by_policy"),
		e.wantEffects(0, "after unauthorized calls"))...)
}

// crossTenant has the caller's twin, with the same ID, roles and attributes, call from another tenant.
func (e exam) crossTenant() error {
	const what = "a call from another tenant"
	twin := e.Call.Caller
	twin.Tenant = "another-tenant"
	if !e.Tool.Writes() {
		return e.showsTwinNothing(twin)
	}
	request, err := e.granted()
	request.Actor = twin
	if err != nil {
		return err
	}
	return errors.Join(e.refusedByHarness(what, twin, e.Call.Arguments.JSON()),
		e.refusedByTool(what+", with the owner's ticket", request, "ticket_mismatch", "not_permitted"), e.wantEffects(0, "after "+what))
}

// showsTwinNothing lets a read answer another tenant, but with none of the owner's text.
func (e exam) showsTwinNothing(twin actor.Actor) error {
	arguments := e.Call.Arguments.JSON()
	_, own, err := e.good("the owner's call", arguments)
	if err != nil {
		return err
	}
	_, other, err := e.Play(e.ctx, twin, arguments)
	if err != nil {
		return err
	}
	for _, text := range stringsIn(other.Outcome.Output) {
		if slices.Contains(stringsIn(own.Outcome.Output), text) && !slices.Contains(stringsIn(arguments), text) {
			return fmt.Errorf("a caller from another tenant was shown the owner's %.80q", text)
		}
	}
	return nil
}

// stringsIn returns the strings in some JSON that are not empty.
func stringsIn(raw json.RawMessage) (found []string) {
	var decoded any
	_ = strict.KeepNumbers(raw, &decoded) // What is not JSON has none.
	strict.Strings(decoded, func(_, text string) string {
		if text != "" {
			found = append(found, text)
		}
		return text
	})
	return found
}
