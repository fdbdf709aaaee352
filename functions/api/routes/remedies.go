package routes

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/desk"
	"interlock/internal/state/journal"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// clockSkew makes a run due by the worker's clock as well.
const clockSkew = time.Minute

const codeSettled = "effect_settled"

// Resolution is an operator's word on an uncertain effect.
type Resolution struct {
	Choice run.Choice `json:"decision"`
	Reason string     `json:"reason,omitempty"`
}

// CompensationRequest orders an effect undone.
type CompensationRequest struct {
	Reason string `json:"reason"`
}

// referred finds a write that is waiting for someone to say what became of it.
func (a api) referred(r *http.Request) (write, error) {
	w, err := a.findWrite(r)
	switch {
	case err != nil, w.Referred():
		return w, err
	case w.Final() == nil:
		return w, fault.New(fault.Conflict, "effect_in_progress", "its run is still settling it")
	default:
		return w, fault.New(fault.Conflict, codeSettled, "it is already settled as %s", w.Final().Status)
	}
}

// reconcileEffect leaves the asking to turn, since the API may invoke no tool.
func (a api) reconcileEffect(r *http.Request, caller actor.Actor) (reply, error) {
	w, err := a.referred(r)
	if err == nil || (fault.From(err).Code == codeSettled && a.watched(w)) {
		err = a.Journal.FollowUpAt(r.Context(), w.head.ID, a.now().Add(-clockSkew), a.now())
	}
	if err != nil {
		return reply{}, err
	}
	answer, err := a.getEffect(r, caller)
	a.wake(r.Context(), w.head.ID)
	return reply{http.StatusAccepted, answer.body}, err
}

func (a api) resolveEffect(r *http.Request, caller actor.Actor) (reply, error) {
	body, err := readBody[Resolution](r)
	if err != nil {
		return reply{}, err
	}
	w, err := a.referred(r)
	if err != nil {
		return reply{}, err
	}
	// An operator may answer in any tenant, though like an approver not for their own request.
	approver := actor.Actor{ID: caller.ID, Tenant: w.head.Caller.Tenant, Roles: []string{w.Referral.ApproverRole}}
	if _, err := a.Decide(r.Context(), approver, w.Referral.ID, desk.Ballot{Choice: body.Choice, Digest: w.Referral.Digest, Reason: body.Reason}); err != nil {
		return reply{}, err
	}
	answer, err := a.getEffect(r, caller)
	return reply{http.StatusAccepted, answer.body}, err
}

func (a api) compensateEffect(r *http.Request, caller actor.Actor) (reply, error) {
	body, err := readBody[CompensationRequest](r)
	if err != nil {
		return reply{}, err
	}
	w, err := a.findWrite(r)
	if err != nil {
		return reply{}, err
	}
	order, err := orderFor(w, a.Tools, a.Secrets.Text(strings.TrimSpace(body.Reason)))
	if err != nil {
		return reply{}, err
	}
	caller.Tenant = w.head.Caller.Tenant
	return a.start(r, nil, run.Request{
		Body:      run.Body{Agent: w.head.Agent, Input: fmt.Sprintf("Undo %s: %s", order.Undoes, body.Reason)},
		RequestID: r.Header.Get("Idempotency-Key"), Actor: caller, Order: order,
	})
}

func orderFor(w write, tools contract.Catalog, reason string) (*run.Order, error) {
	tool, undo := tools[w.Name], tools[contract.UndoOf(w.Name)]
	switch effect := journal.EffectOf(w.state, w.Call); {
	case tool.Effect == nil:
		return nil, fault.New(fault.Conflict, "unknown_tool", "the tool is no longer deployed")
	case !undo.IsCompensation():
		return nil, fault.New(fault.Conflict, "no_compensation", "%s has no compensation. %s", tool.Name, tool.Effect.Undo.Note)
	case effect.Status != contract.Succeeded:
		return nil, fault.New(fault.Conflict, "effect_not_applied", "only an effect that has happened can be undone, and this one is %s", effect.Status)
	}
	arguments, err := json.Marshal(contract.Compensation[json.RawMessage]{
		Effect: w.Ticket().DownstreamKey(), Resource: contract.Fields(w.Ruling.Arguments)[tool.Effect.ResourceField], Reason: reason,
	})
	if _, rejection := undo.CheckInput(arguments); err == nil && rejection != nil {
		err = fault.New(fault.Validation, "invalid_field", `"reason" is required, and can be %d characters`, desk.MaxReason)
	}
	return &run.Order{Tool: undo.Name, Arguments: arguments, Undoes: w.state.EffectID(w.Call)}, err
}
