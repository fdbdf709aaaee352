package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

const defaultTimeout = 10 * time.Second

// Tool is a Spec with its types turned into JSON.
type Tool struct {
	contract contract.Contract
	// err is a mistake in the Spec. NewFunction and Publish report it.
	err       error
	normalize func(json.RawMessage) (json.RawMessage, error)
	prepare   step[Plan]
	execute   step[json.RawMessage]
	reconcile step[Finding[json.RawMessage]]
}

type step[Result any] func(context.Context, Call, json.RawMessage) (Result, error)

// New makes a tool from its declaration.
func New[In, Out any](spec Spec[In, Out]) Tool {
	spec.Timeout = cmp.Or(spec.Timeout, defaultTimeout)
	t := Tool{
		normalize: func(raw json.RawMessage) (json.RawMessage, error) {
			var in In
			if err := json.Unmarshal(raw, &in); err != nil {
				return nil, err
			}
			if spec.Normalize != nil {
				in = spec.Normalize(in)
			}
			return json.Marshal(in)
		},
		prepare: untyped(spec.Timeout, spec.Prepare, func(plan Plan) (Plan, error) { return plan, nil }),
		execute: untyped(spec.Timeout, spec.Execute, func(out Out) (json.RawMessage, error) { return json.Marshal(out) }),
		reconcile: untyped(spec.Timeout, spec.Reconcile, func(found Finding[Out]) (Finding[json.RawMessage], error) {
			if found.Happened == nil {
				return Finding[json.RawMessage]{Failed: found.Failed}, nil
			}
			output, err := json.Marshal(found.Happened)
			return Finding[json.RawMessage]{Happened: new(json.RawMessage(output))}, err
		}),
	}
	t.contract, t.err = describe(spec)
	return t
}

// untyped adapts one of a Spec's functions. One that is missing returns the zero result.
func untyped[In, Typed, Result any](
	timeout time.Duration, f func(context.Context, Call, In) (Typed, error), convert func(Typed) (Result, error),
) step[Result] {
	return func(ctx context.Context, call Call, arguments json.RawMessage) (none Result, err error) {
		if f == nil {
			return none, nil
		}
		var in In
		if err := json.Unmarshal(arguments, &in); err != nil {
			return none, err
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		typed, err := f(ctx, call, in)
		if err != nil {
			return none, err
		}
		return convert(typed)
	}
}

func describe[In, Out any](spec Spec[In, Out]) (contract.Contract, error) {
	c := contract.Contract{
		Name: spec.Name, Version: spec.Version, Description: spec.Description, Risk: spec.Risk, Trusted: spec.Trusted,
		Prepares:  spec.Prepare != nil || spec.Normalize != nil || spec.Effect != nil,
		TimeoutMS: spec.Timeout.Milliseconds(),
	}
	if spec.Execute == nil {
		return c, fmt.Errorf("tool %q: it needs Execute", spec.Name)
	}
	if e := spec.Effect; e != nil {
		if e.Settle > 0 && spec.Reconcile == nil {
			return c, fmt.Errorf("tool %q: a settle time needs Reconcile", spec.Name)
		}
		c.Effect = &contract.Effect{
			KeyFields: e.KeyFields, ResourceField: e.ResourceField, AmountField: e.AmountField, CurrencyField: e.CurrencyField,
			WindowMS: e.Window.Milliseconds(), SettleMS: e.Settle.Milliseconds(), DownstreamKeyMS: e.DownstreamKey.Milliseconds(),
		}
	}
	var inputErr, outputErr, factsErr error
	c.Input, inputErr = schemaOf(reflect.TypeFor[In](), spec.Constrain)
	c.Output, outputErr = schemaOf(reflect.TypeFor[Out](), nil)
	if spec.Facts != nil {
		c.Facts, factsErr = schemaOf(reflect.TypeOf(spec.Facts), nil)
	}
	if err := errors.Join(inputErr, outputErr, factsErr); err != nil {
		return c, fmt.Errorf("tool %q: %w", spec.Name, err)
	}
	return c, c.Validate()
}

func schemaOf(goType reflect.Type, constrain func(*jsonschema.Schema)) (*contract.Schema, error) {
	schema, err := jsonschema.ForType(goType, nil)
	if err != nil {
		return nil, err
	}
	if constrain != nil {
		constrain(schema)
	}
	return contract.NewSchema(schema)
}

// accept validates and normalizes arguments, or returns the rejection that they earn.
func (t Tool) accept(arguments json.RawMessage) (json.RawMessage, *contract.Outcome) {
	arguments, rejection := t.contract.CheckInput(arguments)
	if rejection != nil {
		return nil, rejection
	}
	arguments, err := t.normalize(arguments)
	if err != nil {
		return nil, new(contract.InvalidArguments(err))
	}
	return t.contract.CheckInput(arguments)
}

// Publish returns the contract.json of a function that serves these tools.
func Publish(tools ...Tool) ([]byte, error) {
	file := contract.File{Format: contract.Format}
	for _, t := range tools {
		if t.err != nil {
			return nil, t.err
		}
		file.Tools = append(file.Tools, t.contract)
	}
	data, err := json.MarshalIndent(file, "", "  ")
	return append(data, '\n'), err
}
