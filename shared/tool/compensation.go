package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

type (
	undoInput  = contract.Compensation[json.RawMessage]
	undoOutput struct {
		Undone string `json:"undone"`
	}
)

// undoer finds, in the ledger, the effect that a compensation names.
type undoer[In, Out any] struct {
	Compensation[In, Out]
	of contract.Contract
}

// compensationOf is an ordinary write, so it is gated, ledgered and reconciled as any other.
func compensationOf[In, Out any](of Spec[In, Out], published contract.Contract) Tool {
	u := undoer[In, Out]{*of.Compensate, published}
	spec := Spec[undoInput, undoOutput]{
		Name: contract.UndoOf(of.Name), Version: of.Version, Owner: of.Owner, Risk: of.Risk, System: of.System, Data: of.Data, Timeout: of.Timeout, Tries: of.Tries,
		Purpose:  fmt.Sprintf("Undoes one effect of %s. %s", of.Name, of.Effect.Undo.Note),
		Guidance: contract.Guidance{Choosing: "An operator orders it; no model is offered it.", Reading: "It names the effect that was undone."},
		Access: contract.Access{
			Roles: []string{actor.OperatorRole}, Tenancy: contract.ByResource, Resources: "An effect in this function's ledger.",
			ActsAs: of.Access.ActsAs, AlwaysApprove: of.Access.AlwaysApprove,
		},
		ModelText: []string{"reason"},
		Constrain: func(input *jsonschema.Schema) {
			if resource := published.Input.Document().Properties[of.Effect.ResourceField]; resource != nil {
				input.Properties["resource"] = resource.CloneSchemas()
			}
		},
		Effect: &Effect{
			KeyFields: []string{"effect", "resource"}, ResourceField: "resource", Window: of.Data.Retention, DownstreamKey: u.DownstreamKey,
			LookUp: "In " + of.System + ", see whether the effect is still in place.",
			Undo:   contract.Undo{By: contract.Never, Note: "A compensation is not itself undone."},
		},
		Prepare: u.prepare, Execute: u.execute,
	}
	spec.Data.Redacted, spec.Data.Hidden, spec.Data.Masked = nil, nil, nil
	if slices.Contains(of.Data.Redacted, of.Effect.ResourceField) {
		spec.Data.Redacted = []string{"resource"}
	}
	if u.Reconcile != nil {
		spec.Reconcile, spec.Effect.Settle = u.reconcile, of.Effect.Settle
	}
	t := build(spec)
	t.contract.Effect.Undoes, t.contract.Effect.Verifies = of.Name, ""
	return t
}

func (u undoer[In, Out]) original(ctx context.Context, call Call, named undoInput) (e entry, in In, out Out, err error) {
	e, err = call.ledger.entry(ctx, contract.TicketOf(named.Effect))
	switch resource := contract.Fields(e.Arguments)[u.of.Effect.ResourceField]; {
	case err != nil:
		err = TryLater("ledger_unavailable", "the tool could not read its ledger")
	case e.State != succeeded || e.Tool != u.of.Name || e.Actor.Tenant != call.Actor.Tenant || string(resource) != string(named.Resource):
		err = NotFound()
	case json.Unmarshal(e.Arguments, &in) != nil || json.Unmarshal(e.Outcome.Output, &out) != nil:
		err = Refuse(fault.Conflict, "output_unknown", "what the effect made is not on record", "It must be undone in the downstream system.")
	}
	return e, in, out, err
}

func (u undoer[In, Out]) prepare(ctx context.Context, call Call, named undoInput) (Plan, error) {
	e, _, _, err := u.original(ctx, call, named)
	return Plan{Tenant: e.Actor.Tenant, Preview: fmt.Sprintf("%s It undoes the %s that gave %.1000s.", u.of.Effect.Undo.Note, e.Tool, e.Outcome.Output)}, err
}

func (u undoer[In, Out]) execute(ctx context.Context, call Call, named undoInput) (undoOutput, error) {
	_, in, out, err := u.original(ctx, call, named)
	if err == nil {
		err = u.Execute(ctx, call, in, out)
	}
	return undoOutput{named.Effect}, err
}

func (u undoer[In, Out]) reconcile(ctx context.Context, call Call, named undoInput) (Finding[undoOutput], error) {
	_, in, out, err := u.original(ctx, call, named)
	if err != nil {
		return Finding[undoOutput]{}, err
	}
	found, err := u.Reconcile(ctx, call, in, out)
	if found.Happened == nil {
		return Finding[undoOutput]{Failed: found.Failed, Partly: found.Partly}, err
	}
	return Finding[undoOutput]{Happened: &undoOutput{named.Effect}}, err
}

// undone reports whether an effect has been compensated.
func (inv invocation) undone(ctx context.Context, e entry) (bool, error) {
	if inv.tool.undo == nil {
		return false, nil
	}
	arguments, err := json.Marshal(undoInput{Effect: e.Ticket.DownstreamKey(), Resource: contract.Fields(e.Arguments)[inv.tool.contract.Effect.ResourceField]})
	if err != nil {
		return false, err
	}
	compensation, err := ledger{inv.Ledger}.latest(ctx, inv.tool.undo.contract.Identify(e.Actor, arguments).Key)
	return compensation.State == succeeded, err
}
