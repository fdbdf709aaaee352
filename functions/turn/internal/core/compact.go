package core

import (
	"cmp"
	"slices"
	"strings"

	"interlock/shared/journal"
	"interlock/shared/model"
	"interlock/shared/run"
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

// overgrown returns what to summarize before a prompt is sent, if anything: the conversation's older turns, or else the run's older steps.
func (f Frame) overgrown(prompt model.Request) (none run.Span) {
	s, limits, turns := f.State, f.Spec.Context, f.pastTurns()
	large, long := model.Size(prompt.Messages) > limits.CompactBytes, len(turns) >= limits.CompactTurns
	if limits == (run.Context{}) || s.Uncompactable || s.Usage.Steps+2 > f.Spec.Bounds.Steps || (!large && !long) {
		return none
	}
	var sizes []int
	for _, turn := range turns {
		sizes = append(sizes, model.Size(turn.Messages))
	}
	if n, worthwhile := older(sizes, limits); n > 0 && (long || worthwhile) {
		return run.Span{Turns: turns[n-1].Number}
	}
	sizes = nil
	for _, step := range s.Steps[s.StepsRecap.Steps:] {
		sizes = append(sizes, model.Size(f.exchange(step)))
	}
	if n, worthwhile := older(sizes, limits); large && worthwhile {
		return run.Span{Steps: s.StepsRecap.Steps + n}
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
	freed := 0
	for _, size := range sizes[:n] {
		freed += size
	}
	return n, freed >= limits.CompactBytes/4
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
	request := message(model.User, untrusted("messages", messages), note("Summarize all of this."))
	if earlier != "" {
		request.Blocks = slices.Insert(request.Blocks, 0, untrusted("summary", earlier))
	}
	return []model.Message{request}
}

// compacted is the event for a reply that was to be a summary. One that was cut short is better than none.
func (f Frame) compacted(reply model.Reply) run.Event {
	c := &run.Compaction{Tokens: reply.Tokens, CostMicroUSD: f.Spec.Prices.Cost(reply.Tokens)}
	if text := strings.TrimSpace(reply.Text()); text != "" && (isFinal(reply.Stop) || reply.Stop == model.MaxTokens) {
		c.Recap = run.Recap{Span: f.State.Attempt.Compacts, Text: clip(text, maxSummaryBytes)}
	} else {
		c.Flaw = "no_summary"
	}
	return run.Event{Compacted: c}
}
