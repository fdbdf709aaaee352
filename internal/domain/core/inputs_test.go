package core_test

import (
	"errors"
	"fmt"
	"strings"

	"interlock/internal/domain/core"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// reply answers an Ask with "says TEXT", "calls TOOL JSON; TOOL JSON", "is-cut-off TOOL JSON", "fails KIND" or "crash".
func (d *driver) reply(script string) {
	ask := pending[core.Ask](d)
	d.step(core.Fact{Asked: &ask.Attempt})
	in := core.Replied{Reply: model.Reply{Tokens: model.Tokens{Input: tokensIn, Output: tokensOut}}}
	switch verb, rest, _ := strings.Cut(script, " "); verb {
	case "says":
		in.Reply.Stop, in.Reply.Blocks = model.EndTurn, []model.Block{{Text: rest}}
	case "calls":
		in.Reply.Stop, in.Reply.Blocks = model.UseTools, d.toolUses(rest)
	case "is-cut-off":
		in.Reply.Stop, in.Reply.Blocks = model.MaxTokens, d.toolUses(rest)
	case "fails":
		in = core.Replied{Failure: &model.Failure{Kind: model.FailureKind(rest), Error: fault.New(fault.Infrastructure, "model_"+rest, "it failed")}}
	case "crash":
		d.commit(d.machine.Ready(d.now, nil))
		d.crash()
		return
	default:
		d.fail("a model cannot %q", verb)
	}
	d.step(in)
}

func (d *driver) toolUses(calls string) (blocks []model.Block) {
	for i, call := range strings.Split(calls, "; ") {
		name, input, _ := strings.Cut(call, " ")
		id := fmt.Sprintf("use_%d_%d", len(d.machine.State.Steps)+1, i+1)
		blocks = append(blocks, model.Block{ToolUse: &model.ToolUse{ID: id, Name: name, Input: []byte(input)}})
	}
	return blocks
}

// gate prepares and decides each call. A write's grant comes last, since it ends its commit.
func (d *driver) gate(trouble string) {
	var grant *run.Event
	for _, call := range pending[core.Gate](d).Calls {
		p := d.prepare(call)
		if p.Answer.Status != contract.Succeeded {
			d.step(p)
			continue
		}
		evidence := gate.Evidence{Prepared: *p.Answer.Prepared, Trace: d.machine.Trace(call, p.Answer.Prepared.Arguments)}
		switch decided := d.machine.Gate().Decide(call, evidence, d.now); {
		case decided.Verdict == gate.Grant && decided.Ruling.Ticket != nil:
			grant = &run.Event{Call: call.Number, Ruled: &decided.Ruling}
		case decided.Verdict != gate.Wait:
			d.step(core.Decided{Call: call, Decision: decided})
		}
	}
	switch {
	case trouble == "commit-fails":
		d.printReady("not stored", d.machine.Ready(d.now, grant))
	case grant != nil:
		d.commit(d.machine.Ready(d.now, grant))
	}
}

func (d *driver) prepare(call *run.Call) core.Preparation {
	p := core.Preparation{Call: call}
	request := d.machine.State.RequestAbout(contract.Prepare, call)
	arguments, rejection := d.machine.Gate().Screen(call)
	if rejection != nil {
		p.Answer.Outcome = *rejection
		return p
	}
	request.Arguments = arguments
	p.Answer = d.invoke(request)
	return p
}

// send performs an Execute or a Reconcile. Its trouble is "answer-is-lost", "then-crash", or one of the downstream's.
func (d *driver) send(trouble string) {
	var op contract.Op
	var in core.Answered
	if reconcile, ok := d.action.(core.Reconcile); ok {
		op, in.Calls = contract.Reconcile, []*run.Call{reconcile.Call}
	} else {
		op, in.Calls = contract.Execute, pending[core.Execute](d).Calls
	}
	d.downstream.trouble = trouble
	for _, call := range in.Calls {
		answer := d.invoke(d.machine.State.RequestUnder(op, call))
		if trouble == "answer-is-lost" {
			answer.Response, answer.Err = contract.Response{}, errors.New("timed out")
		}
		in.Answers = append(in.Answers, answer)
	}
	if trouble == "then-crash" {
		d.crash()
		return
	}
	d.step(in)
}

func (d *driver) invoke(request contract.Request) core.Answer {
	request.Format = contract.Format
	response, err := d.functions[request.Tool].Handle(d.t.Context(), request)
	testkit.Must(d.t, err)
	return core.Answer{Request: request, Response: response}
}

// poll answers an Await, about the first approval.
func (d *driver) poll(choice run.Choice) {
	pending[core.Await](d)
	call := d.machine.State.Open()[0]
	decided := d.step(core.Polled{Call: call, Decision: d.decide(*call.Approval(), choice), At: d.now})
	if !decided && !d.machine.State.Parked {
		d.step(core.Fact{Parked: &struct{}{}})
	}
}

func (d *driver) followUp(choice run.Choice) {
	for _, call := range d.machine.Watched() {
		decided := d.decide(*call.Referral, choice)
		request := d.machine.State.RequestUnder(contract.Reconcile, call)
		request.Approval = call.Referral.ID
		d.step(core.LookedUp{Call: call, Answer: d.invoke(request), Decision: decided})
	}
}

// decide stores a person's choice where the tool can read it. With no choice, it returns nil.
func (d *driver) decide(approval run.Approval, choice run.Choice) *run.Decision {
	if choice == "" {
		return nil
	}
	cast := run.Decision{ApprovalID: approval.ID, Choice: choice, Digest: approval.Digest, By: "grace", At: d.now}
	standing, _, err := d.decisions.Cast(d.t.Context(), "", cast, 1)
	testkit.Must(d.t, err)
	return &standing
}
