package prompt

import (
	"cmp"
	"slices"
	"strings"

	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

const (
	summaryRules = `You summarize the earlier part of an agent's work, so that it can go on without the messages. ` +
		`In at most 400 words, keep what was asked for, every decision and who made it, the facts and IDs that may still be needed, and every open question. ` +
		`Say who said each thing: the user, or a tool or third party. Add nothing. Reply with the summary alone.` +
		"\n\n" + model.PlaceholderRule + "\n\n" + model.BoundaryRule

	maxSummaryBytes = 8 << 10
)

func (b Builder) turnsRecap() run.Recap { return cmp.Or(b.State.TurnsRecap, b.History.Recap) }

// pastTurns are those that no summary covers, in the order in which they were written.
func (b Builder) pastTurns() []run.PastTurn { return after(b.History.Turns, b.turnsRecap().Turns) }

// sentTurns are those that are not left out either.
func (b Builder) sentTurns() []run.PastTurn { return after(b.pastTurns(), b.State.Window.Cut.Turns) }

func after(turns []run.PastTurn, number int) []run.PastTurn {
	for len(turns) > 0 && turns[0].Number <= number {
		turns = turns[1:]
	}
	return turns
}

// asSent puts turns in the order of their requests.
func asSent(turns []run.PastTurn) []run.PastTurn {
	return slices.SortedStableFunc(slices.Values(turns), func(x, y run.PastTurn) int {
		return cmp.Compare(cmp.Or(x.Place, x.Number), cmp.Or(y.Place, y.Number))
	})
}

// firstSentStep is the index of the first step that is neither summarized nor left out.
func (b Builder) firstSentStep() int { return max(b.State.StepsRecap.Steps, b.State.Window.Cut.Steps) }

func (b Builder) turnSizes() (sizes []int) {
	for _, turn := range b.sentTurns() {
		sizes = append(sizes, model.Size(turn.Messages))
	}
	return sizes
}

// stepSizes ends with the newest step that has messages. One that overflowed has none.
func (b Builder) stepSizes() (sizes []int) {
	for _, step := range b.State.Steps[b.firstSentStep():] {
		sizes = append(sizes, model.Size(b.exchange(step)))
	}
	for len(sizes) > 0 && sizes[len(sizes)-1] == 0 {
		sizes = sizes[:len(sizes)-1]
	}
	return sizes
}

// overgrown returns what to summarize before messages of a size are sent, if anything. A summary never spans what was left out.
func (b Builder) overgrown(size int) (none run.Span) {
	s := b.State
	if s.Uncompactable || s.Usage.Steps+2 > b.Spec.Bounds.Steps || s.Window.Summaries >= maxSummaries {
		return none
	}
	switch span := b.surplus(size); {
	case span.Turns > 0 && s.Window.Cut.Turns == 0:
		turns := b.sentTurns()
		n := 1 + slices.IndexFunc(turns, func(turn run.PastTurn) bool { return turn.Number == span.Turns })
		return run.Span{Turns: turns[b.fitting(b.turnSizes()[:n])-1].Number}
	case span.Steps > 0 && s.Window.Cut.Steps == 0:
		first := b.firstSentStep()
		return run.Span{Steps: first + b.fitting(b.stepSizes()[:span.Steps-first])}
	default:
		return none
	}
}

// surplus returns what messages of a size should lose, if anything: the conversation's older turns, or else the run's older steps.
func (b Builder) surplus(size int) (none run.Span) {
	limits, turns := b.Spec.Context, b.sentTurns()
	if tooLong := b.State.Window.TooLong; tooLong > 0 {
		limits.CompactBytes = min(limits.CompactBytes, tooLong*3/4)
	}
	large, long := size > limits.CompactBytes, len(turns) >= limits.CompactTurns
	if !large && !long {
		return none
	}
	turnSizes, stepSizes := b.turnSizes(), b.stepSizes()
	if n, worthwhile := older(turnSizes, limits); n > 0 && (long || worthwhile) {
		return run.Span{Turns: turns[n-1].Number}
	}
	if n, worthwhile := older(stepSizes, limits); n > 0 && large && worthwhile {
		return run.Span{Steps: b.firstSentStep() + n}
	}
	if b.overflows(size) {
		return b.largestPart(turnSizes, stepSizes)
	}
	return none
}

// older returns how many exchanges to summarize, and whether that would free enough to pay for.
// The newest always stays, with those before it that fit in a small part of the limits.
func older(sizes []int, limits run.Context) (n int, worthwhile bool) {
	kept := 0
	for n = len(sizes); n > 0; n-- {
		kept += sizes[n-1]
		if n < len(sizes) && (kept > limits.CompactBytes/4 || len(sizes)-n >= limits.CompactTurns/5) {
			break
		}
	}
	return n, sum(sizes[:n]) >= limits.CompactBytes/4
}

// toSummarize sends the messages as data, so that the model answers about them and not to them.
func (b Builder) toSummarize(span run.Span) []model.Message {
	earlier := b.turnsRecap().Text
	var messages []model.Message
	for _, turn := range asSent(b.pastTurns()) {
		if turn.Number <= span.Turns {
			messages = append(messages, turn.Messages...)
		}
	}
	if s := b.State; span.Steps > 0 {
		earlier, messages = s.StepsRecap.Text, []model.Message{message(model.User, model.Block{Text: s.Opening.Input})}
		for _, step := range s.Steps[s.StepsRecap.Steps:span.Steps] {
			exchange := b.exchange(step)
			dropReasoning(exchange)
			messages = append(messages, exchange...)
		}
	}
	request := message(model.User, untrusted("messages", b.abridged(messages)), note("Summarize all of this."))
	if earlier != "" {
		request.Blocks = slices.Insert(request.Blocks, 0, untrusted("summary", earlier))
	}
	return []model.Message{request}
}

// Summary reads a reply that was to be one. One that is not whole replaces nothing.
func (b Builder) Summary(reply model.Reply) *run.Compaction {
	c := &run.Compaction{Tokens: reply.Tokens, CostMicroUSD: b.Spec.Prices.Cost(reply.Tokens)}
	switch text := strings.TrimSpace(reply.Text()); {
	case reply.Stop == model.ContextExceeded:
		c.Flaw = fault.CodeContextOverflow
	case text == "" || !reply.Stop.Final():
		c.Flaw = "no_summary"
	case len(text) > maxSummaryBytes:
		c.Flaw = "summary_too_long"
	default:
		c.Recap = run.Recap{Span: b.State.Attempt.Compacts, Text: text}
	}
	return c
}
