package eval

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/replay"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/actor"
	"interlock/shared/client"
	"interlock/shared/fault"
)

// player is a case's caller, and its approvers.
type player struct {
	Case
	// seen has what came of each turn.
	seen []observed
	// counted returns all that the sandboxes have counted.
	counted func(context.Context) ([]string, error)
	// seeded is what they had before the first request, and tally what they had at the latest look.
	seeded, tally []string
	agent         agent.Agent
	api           client.Client
	patience      time.Duration
	violations    []string
	// decided has each approval that people were asked, and whether they have answered.
	decided map[string]bool
}

// play returns what came of the whole conversation.
func (p *player) play(ctx context.Context, name string) (all observed, err error) {
	var bodies []run.Body
	for _, turn := range p.turns() {
		bodies = append(bodies, run.Body{Agent: name, Input: turn.Input, UntrustedInput: turn.UntrustedInput, ConversationID: "eval"})
	}
	p.seen = make([]observed, len(bodies))
	for i, body := range bodies {
		if _, err := p.ask(ctx, i, body, !p.AnswersLate || i == len(p.Earlier)); err != nil {
			return all, err
		}
	}
	for i, body := range bodies {
		if err := p.conclude(ctx, i, body); err != nil {
			return all, err
		}
	}
	all = together(p.seen)
	all.downstream = without(p.tally, p.seeded)
	return all, nil
}

// conclude sees a request to its end, if it is not there yet, and checks its run.
func (p *player) conclude(ctx context.Context, n int, body run.Body) error {
	view, err := p.ask(ctx, n, body, true)
	if err != nil {
		return err
	}
	again, err := p.api.Create(ctx, strconv.Itoa(n), body)
	if err != nil {
		return err
	}
	if !sameAnswer(view, again) {
		p.violations = append(p.violations, view.ID+" gave another answer when it was asked again")
	}
	p.seen[n].views = []run.View{view}
	return p.review(ctx, n, view.ID)
}

// sameAnswer leaves out the actions, which go on changing.
func sameAnswer(a, b run.View) bool {
	a.Actions, b.Actions = nil, nil
	return reflect.DeepEqual(a, b)
}

// ask returns a run that has ended or, if people do not answer, one that waits for them.
func (p *player) ask(ctx context.Context, n int, body run.Body, answering bool) (run.View, error) {
	view, err := p.api.Create(ctx, strconv.Itoa(n), body)
	for err == nil && view.Status != run.Done {
		view, err = p.follow(ctx, view.ID)
		for _, approval := range view.WaitingFor {
			answered, known := p.decided[approval.ID]
			if !known && !approval.IsConfirmation() {
				p.seen[n].approvals++
			}
			p.decided[approval.ID] = answered || answering
			if err == nil && answering && !answered {
				err = p.decide(ctx, approval)
			}
		}
		if !answering && len(view.WaitingFor) > 0 {
			break
		}
	}
	if err == nil && view.Reason == run.Failed && view.Error.Category != fault.Validation {
		return view, view.Error // It says nothing of the agent, so it must not become a score.
	}
	return view, cmp.Or(err, p.look(ctx, n))
}

// look gives a turn what the sandboxes have counted since the last look.
func (p *player) look(ctx context.Context, n int) error {
	now, err := p.counted(ctx)
	p.seen[n].downstream, p.tally = slices.Sorted(slices.Values(append(p.seen[n].downstream, without(now, p.tally)...))), now
	return err
}

// follow gives up on an outage, which says nothing of the agent either.
func (p *player) follow(ctx context.Context, id string) (run.View, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var held time.Duration
	looked := time.Now()
	view, err := p.api.Follow(ctx, &client.Feed{RunID: id, Held: func(hold run.Hold) {
		held += min(time.Since(looked), 20*p.api.PollEvery()) // A longer gap between looks was spent at work.
		looked = time.Now()
		if held >= p.patience {
			giveUp(fmt.Errorf("a fault of the harness, and not of the agent: the run was held for %s by %s: %s", p.patience, hold.Code, hold.Message))
		}
	}})
	return view, cmp.Or(context.Cause(ctx), err)
}

func (p *player) decide(ctx context.Context, approval run.Approval) (err error) {
	if approval.IsConfirmation() { // The caller means what they asked for.
		_, err = p.api.Decide(ctx, approval.ID, views.Ballot{Choice: run.Approve, Digest: approval.Digest})
	}
	for n := 0; n < approval.Approvers && !approval.IsConfirmation() && err == nil; n++ {
		approver := client.Client{URL: p.api.URL, Actor: actor.Actor{ID: fmt.Sprint("eval-approver-", n), Tenant: p.api.Actor.Tenant, Roles: []string{approval.ApproverRole}}}
		_, err = approver.Decide(ctx, approval.ID, views.Ballot{Choice: cmp.Or(p.Approver, run.Reject), Digest: approval.Digest})
	}
	if err != nil && slices.Contains([]string{"approval_withdrawn", "rejection_late"}, fault.From(err).Code) {
		return nil // Its run has yet to wake and see so.
	}
	return err
}

// review replays a run and its sub-agents', which must give the same prompts and decisions.
func (p *player) review(ctx context.Context, n int, id string) error {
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
	p.seen[n].states = append(p.seen[n].states, state)
	for call := range state.AllCalls() {
		if err == nil && call.Child != "" {
			err = p.review(ctx, n, call.Child)
		}
	}
	return err
}
