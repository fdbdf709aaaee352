package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"interlock/shared/contract"
)

const defaultTries = 7

func describe[In, Out any](spec Spec[In, Out]) (contract.Contract, error) {
	schemas, err := spec.schemas()
	if err != nil {
		return contract.Contract{}, fmt.Errorf("tool %q: %w", spec.Name, err)
	}
	c := contract.Contract{
		Name: spec.Name, Version: spec.Version, Owner: spec.Owner, Purpose: spec.Purpose, Risk: spec.Risk, Guidance: spec.Guidance,
		Normalized: schemas.Normalized, Forbidden: spec.Forbidden, ModelText: spec.ModelText,
		Access: spec.Access, Immaterial: spec.Immaterial, Preconditions: spec.Preconditions, System: spec.System,
		TimeoutMS: spec.Timeout.Milliseconds(), Tries: cmp.Or(spec.Tries, defaultTries), Runs: spec.Runs,
		Trusted: spec.Trusted, TrustedWhen: spec.TrustedWhen, TrustedNames: spec.TrustedNames,
		Data: contract.Data{
			Classification: spec.Data.Classification, Redacted: spec.Data.Redacted, RetentionMS: spec.Data.Retention.Milliseconds(),
			Hidden: spec.Data.Hidden, Masked: spec.Data.Masked, Residency: spec.Data.Residency, Secrets: spec.Data.Secrets, Network: spec.Data.Network,
		},
	}
	c.Prepares = spec.Prepare != nil || len(c.Normalized) > 0 || spec.Effect != nil
	if e := spec.Effect; e != nil {
		c.Effect = &contract.Effect{
			KeyFields: e.KeyFields, Scope: cmp.Or(e.Scope, contract.PerTenant), WindowMS: e.Window.Milliseconds(),
			ResourceField: e.ResourceField, AmountField: e.AmountField, CurrencyField: e.CurrencyField, Bulk: e.Bulk,
			DownstreamKeyMS: e.DownstreamKey.Milliseconds(), LookUp: e.LookUp, Reconciles: spec.Reconcile != nil,
			SettleMS: e.Settle.Milliseconds(), CanFailLater: e.CanFailLater, Undo: e.Undo, Receipt: e.Receipt, Verifies: spec.verifies(),
		}
	}
	var inputErr, outputErr, factsErr error
	c.Input, inputErr = contract.NewSchema(schemas.Input)
	c.Output, outputErr = contract.NewSchema(schemas.Output)
	if schemas.Facts != nil {
		c.Facts, factsErr = contract.NewSchema(schemas.Facts)
	}
	if err := errors.Join(inputErr, outputErr, factsErr, spec.missingFunction(c)); err != nil {
		return c, fmt.Errorf("tool %q: %w", spec.Name, err)
	}
	return c, nil
}

// verifies leaves out the writes that change records, since people may rightly change those again.
func (s Spec[In, Out]) verifies() contract.Verification {
	switch {
	case s.Effect == nil, s.Reconcile == nil, s.Effect.Bulk, s.Effect.Undo.By == contract.Superseded:
		return ""
	case s.List != nil:
		return contract.BothWays
	default:
		return contract.OneWay
	}
}

// missingFunction covers what a contract promises and only the Spec can show.
func (s Spec[In, Out]) missingFunction(c contract.Contract) error {
	switch bulk := s.Effect != nil && s.Effect.Bulk; {
	case s.Execute == nil, s.Compensate != nil && s.Compensate.Execute == nil:
		return errors.New("it needs Execute")
	case s.Prepare == nil && bulk:
		return errors.New("a bulk tool needs a dry run, and so Prepare")
	case s.Prepare == nil && (s.Access.Tenancy == contract.ByResource || c.Facts != nil || len(s.Preconditions) > 0):
		return errors.New("facts, preconditions and a tenant scope by resource all need Prepare")
	case s.List != nil && s.verifies() == "":
		return errors.New("only a write that has Reconcile, and is neither bulk nor superseded, can have List")
	case s.Pending != nil && (s.Effect == nil || !s.Effect.CanFailLater):
		return errors.New("only an effect that can fail later can be Pending")
	case (s.Compensate != nil) != (s.Effect != nil && s.Effect.Undo.By == contract.Compensated):
		return errors.New("it needs Compensate if, and only if, its effect is undone by compensation")
	default:
		return nil
	}
}

// assemble adds the tools' compensations, and checks them all as one function.
func assemble(declared []Tool) (tools []Tool, file contract.File, err error) {
	file.Format = contract.Format
	for _, t := range declared {
		tools = append(tools, t)
		if t.undo != nil {
			tools = append(tools, *t.undo)
		}
	}
	for _, t := range tools {
		if t.err != nil {
			return nil, file, t.err
		}
		file.Tools = append(file.Tools, t.contract)
	}
	return tools, file, file.Validate()
}

// Publish returns the contract.json of a function that serves these tools.
func Publish(tools ...Tool) ([]byte, error) {
	_, file, err := assemble(tools)
	if err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(file, "", "  ")
	return append(data, '\n'), err
}
