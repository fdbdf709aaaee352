package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"interlock/shared/contract"
)

const defaultTimeout = 10 * time.Second

// Tool is a Spec with its types turned into JSON.
type Tool struct {
	contract contract.Contract
	// err is a mistake in the Spec. NewFunction and Publish report it.
	err error
	// retype passes arguments through their Go type, where an empty optional field is the same as none.
	retype    func(json.RawMessage) (json.RawMessage, error)
	prepare   step[Plan]
	execute   step[json.RawMessage]
	reconcile step[Finding[json.RawMessage]]
	// pending is nil for a tool that does not say when an effect is final.
	pending func(output json.RawMessage) bool
	list    func(context.Context, Call, contract.Period) (Listing, error)
	undo    *Tool
	// vault is nil for a tool that was given no Env.
	vault *vault
}

type step[Result any] func(context.Context, Call, json.RawMessage) (Result, error)

// New makes a tool from its declaration.
func New[In, Out any](spec Spec[In, Out]) Tool {
	spec.Timeout = cmp.Or(spec.Timeout, defaultTimeout)
	t := build(spec)
	if t.err == nil && spec.Compensate != nil {
		t.undo = new(compensationOf(spec, t.contract))
	}
	return t
}

func build[In, Out any](spec Spec[In, Out]) Tool {
	t := Tool{
		list: spec.List,
		retype: func(raw json.RawMessage) (json.RawMessage, error) {
			var in In
			if err := json.Unmarshal(raw, &in); err != nil {
				return nil, err
			}
			return json.Marshal(in)
		},
		prepare: untyped(spec.Timeout, spec.Prepare, func(plan Plan) (Plan, error) { return plan, nil }),
		execute: untyped(spec.Timeout, spec.Execute, func(out Out) (json.RawMessage, error) { return json.Marshal(out) }),
		reconcile: untyped(spec.Timeout, spec.Reconcile, func(found Finding[Out]) (Finding[json.RawMessage], error) {
			if found.Happened == nil {
				return Finding[json.RawMessage]{Failed: found.Failed, Partly: found.Partly}, nil
			}
			output, err := json.Marshal(found.Happened)
			return Finding[json.RawMessage]{Happened: new(json.RawMessage(output))}, err
		}),
	}
	if spec.Schemas != nil {
		t.retype = spec.Schemas.retype
	}
	if spec.Pending != nil {
		t.pending = func(output json.RawMessage) bool {
			var out Out
			return json.Unmarshal(output, &out) != nil || spec.Pending(out)
		}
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
