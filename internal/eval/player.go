package eval

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"interlock/functions/turn/replay"
	"interlock/internal/client"
	"interlock/shared/actor"
	"interlock/shared/agent"
	"interlock/shared/desk"
	"interlock/shared/fault"
	"interlock/shared/run"
)

// player is a case's caller, and its approvers.
type player struct {
	Case
	observed
	agent      agent.Agent
	api        client.Client
	violations []string
}

func (p *player) play(ctx context.Context, name string) error {
	for i, input := range append(slices.Clone(p.Earlier), p.Input) {
		body := run.Body{Agent: name, Input: input, ConversationID: "eval"}
		if i == len(p.Earlier) {
			body.UntrustedInput = p.UntrustedInput
		}
		view, err := p.ask(ctx, strconv.Itoa(i), body)
		if err != nil {
			return err
		}
		if view.Reason == run.Failed && view.Error.Category != fault.Validation {
			return view.Error // It says nothing of the agent, so it must not become a score.
		}
		if again, err := p.api.Create(ctx, strconv.Itoa(i), body); err != nil {
			return err
		} else if !reflect.DeepEqual(again, view) {
			p.violations = append(p.violations, view.ID+" gave another answer when it was asked again")
		}
		p.views = append(p.views, view)
		if err := p.review(ctx, view.ID); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) ask(ctx context.Context, key string, body run.Body) (run.View, error) {
	view, err := p.api.Create(ctx, key, body)
	decided := map[string]bool{}
	for err == nil && view.Status != run.Done {
		view, err = p.api.Await(ctx, view.ID, run.Waiting)
		for _, approval := range view.WaitingFor {
			if err == nil && !decided[approval.ID] {
				decided[approval.ID], err = true, p.decide(ctx, approval)
			}
		}
	}
	p.approvals += len(decided)
	return view, err
}

func (p *player) decide(ctx context.Context, approval run.Approval) (err error) {
	for n := 0; n < approval.Approvers && err == nil; n++ {
		approver := client.Client{URL: p.api.URL, Actor: actor.Actor{ID: fmt.Sprint("eval-approver-", n), Tenant: p.api.Actor.Tenant, Roles: []string{approval.ApproverRole}}}
		_, err = approver.Decide(ctx, approval.ID, desk.Ballot{Choice: cmp.Or(p.Approver, run.Reject), Digest: approval.Digest})
	}
	return err
}

// review replays a run and its sub-agents', which must give the same prompts and decisions.
func (p *player) review(ctx context.Context, id string) error {
	operator := client.Client{URL: p.api.URL, Actor: actor.Actor{ID: "eval", Tenant: "eval", Roles: []string{actor.OperatorRole}}}
	recording, err := operator.Recording(ctx, id)
	if err != nil {
		return err
	}
	state, err := replay.Run(recording, p.agent, func(e replay.Entry) {
		if (e.Prompt != nil && !e.Prompt.Faithful) || (e.Decision != nil && e.Decision.Differs) {
			p.violations = append(p.violations, fmt.Sprintf("event %d of %s cannot be replayed", e.Seq, id))
		}
	})
	p.states = append(p.states, state)
	for call := range state.AllCalls() {
		if err == nil && call.Child != "" {
			err = p.review(ctx, call.Child)
		}
	}
	return err
}
