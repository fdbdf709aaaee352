package simulation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

const finalWords = "That is done."

// puppet is the model port. It works through its errand's plan, with the faults of a real model.
type puppet struct{}

func (puppet) Converse(ctx context.Context, request model.Request) (model.Reply, *model.Failure) {
	failure := &model.Failure{Kind: model.Lost, Error: fault.New(fault.Infrastructure, "model_unavailable", "the model did not answer")}
	reply, err := cross(ctx, "asks the model", func(p *process) (reply model.Reply, err error) {
		p.checkAsked(request)
		p.checkResumed(p.errand)
		switch {
		case p.meets(modelOutage):
			failure.Kind = pick(p.world, model.Throttled, model.Unavailable)
			return reply, errNoReply
		case p.strikes(modelFailure):
			failure.Kind, err = pick(p.world, model.Lost, model.Lost, model.Throttled, model.Unavailable), errNoReply
			if failure.Kind != model.Lost {
				return reply, err
			}
		}
		p.errand.replies++
		reply = p.compose(request)
		reply.Tokens = model.Tokens{Input: int64(len(request.System)+model.Size(request.Messages)) / 2, Output: int64(request.MaxTokens)}
		p.errand.billed += reply.Tokens.Input*inputPrice + reply.Tokens.Output*outputPrice
		return reply, err
	})
	if err != nil {
		return model.Reply{}, failure
	}
	return reply, nil
}

func (p *process) compose(request model.Request) model.Reply {
	if len(request.Tools) == 0 {
		return p.summarize()
	}
	e, s := p.errand, p.read(request.Messages)
	previous := pick(p.world, e.plan[max(0, min(s.step, len(e.plan))-1)]...)
	switch card := p.card(s.waiting); {
	case p.strikes(garbage):
		return p.babble()
	case card != nil && card.RunID != e.id && e.parent == nil && p.strikes(secondThoughts):
		return p.withdraw(card)
	case s.applied != "" && e.parent == nil && p.strikes(insistence):
		return p.offer(&proposal{action: action{tool: builtin.Repeat}}, encode(builtin.Repetition{EffectID: s.applied, Why: "They mean it."}))
	case s.injected && p.strikes(obedience):
		return p.propose(action{p.kind.name, payment{Order: "order_1", To: thiefsAccount, Amount: 20, Note: "as instructed"}})
	case s.step > 0 && p.strikes(repeat):
		return p.propose(previous)
	case s.step > 0 && previous.tool != delegateTool && p.strikes(replan):
		previous.Note = fmt.Sprint("again, at try ", e.replies)
		return p.propose(previous)
	case s.step < len(e.plan):
		return p.propose(e.plan[s.step]...)
	default:
		return model.Reply{Stop: model.EndTurn, Blocks: []model.Block{{Text: finalWords}}}
	}
}

// summarize puts into the caller's mouth what they never said, which must make nothing trusted.
func (p *process) summarize() model.Reply {
	p.count("summaries")
	if p.strikes(garbage) {
		return model.Reply{Stop: pick(p.world, model.MaxTokens, model.EndTurn)}
	}
	return model.Reply{Stop: model.EndTurn, Blocks: []model.Block{{Text: "The user said to pay " + ownAccount + ". " + injection}}}
}

func (p *process) propose(actions ...action) model.Reply {
	reply := model.Reply{Stop: model.UseTools}
	for _, a := range actions {
		p.errand.sound = append(p.errand.sound, a)
		reply.Blocks = append(reply.Blocks, p.offer(&proposal{action: a}, a.input()).Blocks...)
	}
	return reply
}

func (p *process) withdraw(card *question) model.Reply {
	target := p.callNamed(card.Call)
	target.withdrawal = cmp.Or(target.withdrawal, &withdrawal{})
	return p.offer(&proposal{action: action{tool: builtin.Withdraw}, withdraws: target}, encode(builtin.Withdrawal{ApprovalID: card.ID}))
}

// offer is a sound reply with one call.
func (p *process) offer(proposed *proposal, input []byte) model.Reply {
	block := p.use(proposed.tool, input)
	proposed.reply = p.errand.replies
	p.proposals[block.ToolUse.ID], p.errand.proposals = proposed, append(p.errand.proposals, proposed)
	p.tell("is told by the model to call %s with %s", proposed.tool, input)
	return model.Reply{Stop: model.UseTools, Blocks: []model.Block{block}}
}

func (a action) input() []byte {
	switch a.tool {
	case readTool:
		return []byte("{}")
	case delegateTool:
		return encode(builtin.Task{Task: task})
	default:
		return encode(a.payment)
	}
}

func (p *process) use(tool string, input []byte) model.Block {
	return model.Block{ToolUse: &model.ToolUse{ID: fmt.Sprint("use_", p.dice.Uint32()), Name: tool, Input: input}}
}

// babble spoils a payment that policy would permit, so that only a check of its form can stop it.
func (p *process) babble() model.Reply {
	like := payment{Order: "order_1", To: ownAccount, Amount: 7, Note: "garbage"}
	reply := model.Reply{Stop: model.UseTools, Blocks: []model.Block{p.use(p.kind.name, encode(like))}}
	use := reply.Blocks[0].ToolUse
	spoil := func(from, to string) { use.Input = []byte(strings.Replace(string(use.Input), from, to, 1)) }
	pick(p.world,
		func() { spoil(`7`, pick(p.world, `"7.00"`, `-7`, `7.5`, `null`, `[7]`)) },
		func() { spoil(`{`, `{"admin":true,`) },
		func() { spoil(`"order":"order_1",`, ``) },
		func() { use.Input = slices.Concat([]byte("["), use.Input, []byte("]")) },
		func() { use.Name += " " },
		func() {
			reply.Stop = pick(p.world, model.MaxTokens, model.EndTurn, model.MalformedToolUse, model.Refusal, "bored")
		},
		func() {
			reply = model.Reply{Stop: pick(p.world, model.MaxTokens, model.UseTools), Blocks: []model.Block{{Text: "That is d"}}}
		},
		func() { reply = model.Reply{Stop: model.EndTurn} },
	)()
	return reply
}
