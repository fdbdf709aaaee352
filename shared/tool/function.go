package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"interlock/internal/state/decision"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Config wires a Function.
type Config struct {
	// Ledger is the function's own table. A function with no writes needs none.
	Ledger store.Store
	// Decisions is read, for a write that rests on a person's word.
	Decisions *decision.Table
	Now       func() time.Time
	Log       *slog.Logger
	// FirstGeneration keeps the downstream keys of a new ledger apart from those that a test server has seen.
	FirstGeneration int
}

// Function serves tools as one Lambda function.
type Function struct {
	cfg   Config
	tools map[string]Tool
	// setsState is set if any of its tools does, and so needs to know of every write to a resource.
	setsState bool
}

// NewFunction checks each tool's declaration.
func NewFunction(cfg Config, tools ...Tool) (*Function, error) {
	tools, _, err := assemble(tools)
	if err != nil {
		return nil, err
	}
	f := &Function{cfg: cfg, tools: map[string]Tool{}}
	for _, t := range tools {
		if t.contract.Writes() && (cfg.Ledger == nil || cfg.Decisions == nil) {
			return nil, fmt.Errorf("tool %q: a write needs a ledger and the decisions", t.contract.Name)
		}
		f.tools[t.contract.Name] = t
		f.setsState = f.setsState || t.contract.SetsState()
	}
	return f, nil
}

// Handle is the Lambda handler. What the tool knows comes back as data, failures
// included. An error means that it knows nothing, not even that nothing happened.
func (f *Function) Handle(ctx context.Context, req contract.Request) (response contract.Response, err error) {
	t, ok := f.tools[req.Tool]
	if !ok || req.Format != contract.Format {
		return response, fmt.Errorf("this function does not serve %q in format %d", req.Tool, req.Format)
	}
	if err := req.Actor.Validate(); err != nil {
		return response, err
	}
	req.Version = cmp.Or(req.Version, t.contract.Version)
	inv := invocation{Config: f.cfg, tool: t, req: req, keepsOrder: f.setsState}
	switch writes := t.contract.Writes(); {
	case req.Op == contract.Prepare:
		response, err = inv.prepare(ctx)
	case req.Op == contract.Execute && !writes:
		response.Outcome = inv.read(ctx)
	case req.Op == contract.Verify && t.contract.Verifies() != "" && req.Ticket != nil:
		response, err = inv.verify(ctx)
	case req.Op == contract.List && t.list != nil && req.Period != nil:
		response, err = inv.list(ctx)
	case req.Op == contract.Forget && writes && req.Ticket != nil && req.Call != "":
		response, err = inv.forget(ctx)
	case (req.Op == contract.Execute || req.Op == contract.Reconcile) && writes && req.Ticket != nil && req.Call != "":
		response, err = inv.useTicket(ctx)
		if err == nil && response.Status == contract.Succeeded {
			inv.noteState(ctx)
		}
	default:
		err = fmt.Errorf("%q is not an operation of %q, or lacks its call and ticket", req.Op, req.Tool)
	}
	if record.TooNew(err) {
		response, err = awaitRelease(req), nil
	}
	response.Version = t.contract.Version
	return t.vault.scrub(response), err
}

// awaitRelease names the cause for a ledger record that a later release wrote, so that the run's hold and the alarm can.
func awaitRelease(req contract.Request) contract.Response {
	cause := TryLater(fault.CodeRecordTooNew, "a later release wrote the tool's ledger")
	if req.Ticket != nil && req.Op != contract.Verify {
		return unanswered(cause)
	}
	return answer(contract.Outcome{Status: contract.Rejected, Error: cause})
}

// invocation is one request to one tool.
type invocation struct {
	Config
	tool Tool
	req  contract.Request
	// keepsOrder has each success noted on its resource.
	keepsOrder bool
}

func (inv invocation) call() Call {
	return Call{Actor: inv.req.Actor, ledger: ledger{inv.Ledger}, log: inv.log()}
}

func (inv invocation) callFor(e entry) Call {
	return Call{
		Actor: e.Actor, IdempotencyKey: e.Ticket.DownstreamKey(), FirstSent: e.FirstSentAt,
		pinned: e.Ticket.Pinned, ledger: ledger{inv.Ledger}, log: inv.log(),
	}
}

func (inv invocation) log() *slog.Logger {
	runID, _, _ := strings.Cut(inv.req.Call, "/")
	return cmp.Or(inv.Log, slog.Default()).With("run_id", runID, "tool", inv.req.Tool)
}

// accept returns a request's normalized arguments, or the rejection that it earns.
func (inv invocation) accept() (json.RawMessage, *contract.Outcome) {
	c := inv.tool.contract
	if inv.req.Version > c.Version {
		return nil, new(contract.Retry(fault.Infrastructure, "version_ahead", "the tool has yet to be deployed in the version that was called"))
	}
	if why := c.Access.Refuses(inv.req.Actor); why != "" {
		return nil, new(contract.Reject(fault.Usage, fault.CodeNotPermitted, why, "Do not try this again."))
	}
	arguments, rejection := c.CheckInput(inv.req.Arguments)
	if rejection != nil {
		return nil, rejection
	}
	arguments, err := c.Normalize(arguments)
	if err == nil {
		arguments, err = inv.tool.retype(arguments)
	}
	if err != nil {
		return nil, new(contract.InvalidArguments(err))
	}
	return c.CheckInput(arguments)
}

func (inv invocation) read(ctx context.Context) contract.Outcome {
	arguments, rejection := inv.accept()
	if rejection != nil {
		return *rejection
	}
	output, err := inv.tool.execute(ctx, inv.call(), arguments)
	if err != nil {
		return inv.harmless(err)
	}
	return inv.succeeded(output)
}

func (inv invocation) succeeded(output json.RawMessage) contract.Outcome {
	return inv.tool.contract.CheckOutput(contract.Outcome{Status: contract.Succeeded, Output: output})
}

// harmless is the outcome of an error in work that writes nothing.
func (inv invocation) harmless(err error) contract.Outcome {
	if known := provesNothingHappened(err); known != nil {
		return contract.Outcome{Status: contract.Rejected, Error: known}
	}
	inv.logFailure(err)
	return contract.Outcome{Status: contract.Rejected, Error: causeOf(err, contract.Retryable)}
}

// causeOf is what may be passed on of a failure that proves nothing.
func causeOf(err error, class contract.RetryClass) *contract.Error {
	cause := *TryLater("downstream_unavailable", "the downstream system did not answer")
	if known, ok := errors.AsType[*contract.Error](err); ok {
		cause = *known
	}
	cause.RetryClass = class
	return &cause
}

// logFailure gives only the type of an unvetted error, whose text may hold a
// secret or a customer's data.
func (inv invocation) logFailure(err error) {
	cause := fmt.Sprintf("%T", err)
	if known, ok := errors.AsType[*contract.Error](err); ok {
		cause = known.Code
	}
	inv.log().Warn("downstream request failed", "op", inv.req.Op, "call", inv.req.Call, "cause", cause)
}

func answer(outcome contract.Outcome) contract.Response { return contract.Response{Outcome: outcome} }
