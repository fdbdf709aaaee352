package core

import (
	"cmp"
	"slices"
	"strings"

	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
)

const (
	summaryRules = `You summarize the earlier part of an agent's work, so that it can go on without the messages. ` +
		`In at most 400 words, keep what was asked for, every decision and who made it, the facts and IDs that may still be needed, and every open question. ` +
		`Say who said each thing: the user, or a tool or third party. Add nothing. Reply with the summary alone.` +
		"\n\n" + model.PlaceholderRule + "\n\n" + model.BoundaryRule

	maxSummaryBytes = 8 << 10
)

func (f Frame) turnsRecap() run.Recap { return cmp.Or(f.State.TurnsRecap, f.History.Recap) }

// pastTurns are those that no summary covers, in the order in which they were written.
func (f Frame) pastTurns() []journal.PastTurn {
	turns := f.History.Turns
	for len(turns) > 0 && turns[0].Number <= f.turnsRecap().Turns {
		turns = turns[1:]
	}
	return turns
}

// asSent puts turns in the order of their requests.
func asSent(turns []journal.PastTurn) []journal.PastTurn {
	return slices.SortedStableFunc(slices.Values(turns), func(a, b journal.PastTurn) int {
		return cmp.Compare(cmp.Or(a.Place, a.Number), cmp.Or(b.Place, b.Number))
	})
}

// sentTurns are those that are not left out either.
func (f Frame) sentTurns() []journal.PastTurn {
	turns := f.pastTurns()
	for len(turns) > 0 && turns[0].Number <= f.State.Window.Cut.Turns {
		turns = turns[1:]
	}
	return turns
}

// firstSentStep is the index of the first step that is neither summarized nor left out.
func (f Frame) firstSentStep() int { return max(f.State.StepsRecap.Steps, f.State.Window.Cut.Steps) }

func (f Frame) turnSizes() (sizes []int) {
	for _, turn := range f.sentTurns() {
		sizes = append(sizes, model.Size(turn.Messages))
	}
	return sizes
}

// stepSizes ends with the newest step that has messages. One that overflowed has none.
func (f Frame) stepSizes() (sizes []int) {
	for _, step := range f.State.Steps[f.firstSentStep():] {
		sizes = append(sizes, model.Size(f.exchange(step)))
	}
	for len(sizes) > 0 && sizes[len(sizes)-1] == 0 {
		sizes = sizes[:len(sizes)-1]
	}
	return sizes
}

// overgrown returns what to summarize before messages of a size are sent, if anything. A summary never spans what was left out.
func (f Frame) overgrown(size int) (none run.Span) {
	s := f.State
	if f.Spec.Context == (run.Context{}) || s.Uncompactable || s.Usage.Steps+2 > f.Spec.Bounds.Steps || s.Window.Summaries >= maxSummaries {
		return none
	}
	switch span := f.surplus(size); {
	case span.Turns > 0 && s.Window.Cut.Turns == 0:
		turns := f.sentTurns()
		n := 1 + slices.IndexFunc(turns, func(turn journal.PastTurn) bool { return turn.Number == span.Turns })
		return run.Span{Turns: turns[f.fitting(f.turnSizes()[:n])-1].Number}
	case span.Steps > 0 && s.Window.Cut.Steps == 0:
		first := f.firstSentStep()
		return run.Span{Steps: first + f.fitting(f.stepSizes()[:span.Steps-first])}
	default:
		return none
	}
}

// surplus returns what messages of a size should lose, if anything: the conversation's older turns, or else the run's older steps.
func (f Frame) surplus(size int) (none run.Span) {
	limits, turns := f.Spec.Context, f.sentTurns()
	if tooLong := f.State.Window.TooLong; tooLong > 0 {
		limits.CompactBytes = min(limits.CompactBytes, tooLong*3/4)
	}
	large, long := size > limits.CompactBytes, len(turns) >= limits.CompactTurns
	if !large && !long {
		return none
	}
	turnSizes, stepSizes := f.turnSizes(), f.stepSizes()
	if n, worthwhile := older(turnSizes, limits); n > 0 && (long || worthwhile) {
		return run.Span{Turns: turns[n-1].Number}
	}
	if n, worthwhile := older(stepSizes, limits); n > 0 && large && worthwhile {
		return run.Span{Steps: f.firstSentStep() + n}
	}
	if f.overflows(size) {
		return f.largestPart(turnSizes, stepSizes)
	}
	return none
}

// older returns how many exchanges to summarize, and whether that would free enough to pay for.
// The newest always stays, with those before it that fit in a small part of the limits.
func older(sizes []int, limits run.Context) (n int, worthwhile bool) {
	kept := 0
	for n = len(sizes); n > 0; n-- {
		if kept += sizes[n-1]; n < len(sizes) && (kept > limits.CompactBytes/4 || len(sizes)-n >= limits.CompactTurns/5) {
			break
		}
	}
	return n, sum(sizes[:n]) >= limits.CompactBytes/4
}

// toSummarize sends the messages as data, so that the model answers about them and not to them.
func (f Frame) toSummarize(span run.Span) []model.Message {
	earlier := f.turnsRecap().Text
	var messages []model.Message
	for _, turn := range asSent(f.pastTurns()) {
		if turn.Number <= span.Turns {
			messages = append(messages, turn.Messages...)
		}
	}
	if s := f.State; span.Steps > 0 {
		earlier, messages = s.StepsRecap.Text, []model.Message{message(model.User, model.Block{Text: s.Opening.Input})}
		for _, step := range s.Steps[s.StepsRecap.Steps:span.Steps] {
			exchange := f.exchange(step)
			dropReasoning(exchange)
			messages = append(messages, exchange...)
		}
	}
	request := message(model.User, untrusted("messages", f.abridged(messages)), note("Summarize all of this."))
	if earlier != "" {
		request.Blocks = slices.Insert(request.Blocks, 0, untrusted("summary", earlier))
	}
	return []model.Message{request}
}

// compacted is the event for a reply that was to be a summary. One that is not whole replaces nothing.
func (f Frame) compacted(reply model.Reply) run.Event {
	c := &run.Compaction{Tokens: reply.Tokens, CostMicroUSD: f.Spec.Prices.Cost(reply.Tokens)}
	switch text := strings.TrimSpace(reply.Text()); {
	case reply.Stop == model.ContextExceeded:
		c.Flaw = model.CodeOverflow
	case text == "" || !isFinal(reply.Stop):
		c.Flaw = "no_summary"
	case len(text) > maxSummaryBytes:
		c.Flaw = "summary_too_long"
	default:
		c.Recap = run.Recap{Span: f.State.Attempt.Compacts, Text: text}
	}
	return run.Event{Compacted: c}
}
