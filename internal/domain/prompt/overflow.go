package prompt

import (
	"cmp"
	"slices"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

const (
	// maxSummaries is how many are made in a row. Later runs summarize the rest of a history that is many windows long.
	maxSummaries = 3
	// minResultBytes and minSummarizedBytes are the least that is worth sending of a result, and to be summarized.
	minResultBytes     = 256
	minSummarizedBytes = 1 << 10
)

// Next returns the model call to make now, or why none can be made.
// A prompt that is known to overflow is shortened by a summary if one can be had, and else by leaving things out.
func (b Builder) Next() (Call, *run.Ending) {
	ask := b.ask(run.Span{})
	if span := b.overgrown(ask.Attempt.MessageBytes); span != (run.Span{}) {
		if summarize := b.ask(span); b.worthAsking(summarize.Attempt) {
			return summarize, nil
		}
	}
	for b.overflows(ask.Attempt.MessageBytes) {
		state := *b.State
		state.Window.Cut = b.cutFurther(ask.Attempt.MessageBytes)
		if state.Window.Cut == b.State.Window.Cut {
			break
		}
		b.State = &state
		ask = b.ask(run.Span{})
	}
	if b.unaffordable(ask.Attempt) != nil && b.sendsEarlierFiles() { // They must not end every later turn.
		state := *b.State
		state.Window.Cut.Files, b.State = true, &state
		ask = b.ask(run.Span{})
	}
	if ask.Attempt.Prompt == b.State.Window.Refused {
		return ask, run.End(run.Failed, fault.Validation, fault.CodeContextOverflow,
			"the request does not fit the model's context window by itself, with the agent's prompt, its tools and room for a reply of %d tokens", ask.Request.MaxTokens)
	}
	return ask, b.unaffordable(ask.Attempt)
}

func (b Builder) overflows(size int) bool {
	return b.State.Window.TooLong > 0 && size >= b.State.Window.TooLong
}

// worthAsking reports whether a summary's call is affordable, and well short of any that overflowed.
func (b Builder) worthAsking(summarize run.Attempt) bool {
	tooLong := b.State.Window.SummaryTooLong
	mayFit := tooLong == 0 || (tooLong/2 >= minSummarizedBytes && summarize.MessageBytes <= tooLong*3/4)
	return mayFit && b.unaffordable(summarize) == nil
}

// cutFurther leaves out one more thing, if anything is left to.
func (b Builder) cutFurther(size int) run.Cut {
	cut := b.State.Window.Cut
	switch span, results := b.surplus(size), b.cuttableResults(); {
	case span != run.Span{}:
		cut.Turns, cut.Steps = max(cut.Turns, span.Turns), max(cut.Steps, span.Steps)
	case len(results) > 0:
		cut.ResultBytes = max(slices.Max(results)/2, minResultBytes)
	case b.preface() != nil:
		cut.Preface = true
	}
	return cut
}

// largestPart is for a prompt that overflows though little of it is old. It returns all the turns,
// or all but the newest step, unless more is to be had by cutting results.
func (b Builder) largestPart(turnSizes, stepSizes []int) run.Span {
	turns, results := sum(turnSizes), sum(b.cuttableResults())
	olderSteps := max(0, len(stepSizes)-1)
	switch steps := sum(stepSizes[:olderSteps]); {
	case results >= max(turns, steps):
		return run.Span{}
	case turns >= steps:
		return run.Span{Turns: b.sentTurns()[len(turnSizes)-1].Number}
	default:
		return run.Span{Steps: b.firstSentStep() + olderSteps}
	}
}

// cuttableResults returns how much is sent of each result that could be shorter.
func (b Builder) cuttableResults() (sizes []int) {
	for _, step := range b.State.Steps[b.firstSentStep():] {
		for _, call := range step.Calls {
			size := min(outcomeSize(b.told(call)), b.resultBytes())
			if size > minResultBytes && call.Name != builtin.Fetch {
				sizes = append(sizes, size)
			}
		}
	}
	return sizes
}

func (b Builder) resultBytes() int {
	return cmp.Or(b.State.Window.Cut.ResultBytes, b.Spec.Context.ResultBytes)
}

// fitting returns how many of some exchanges to summarize in one call: at least one, and no more than half of what has overflowed.
func (b Builder) fitting(sizes []int) int {
	w := b.State.Window
	room := min(cmp.Or(w.TooLong, w.SummaryTooLong), cmp.Or(w.SummaryTooLong, w.TooLong)) / 2
	if room == 0 {
		return len(sizes)
	}
	n, used := 1, sizes[0]
	for n < len(sizes) && used+sizes[n] <= room {
		used += sizes[n]
		n++
	}
	return n
}

// abridged cuts each text of an exchange that is by itself too long to be summarized. It would otherwise stand in the way of every later summary.
func (b Builder) abridged(messages []model.Message) []model.Message {
	room := b.State.Window.SummaryTooLong / 2
	if room == 0 || model.Size(messages) <= room {
		return messages
	}
	blocks := 0
	for _, message := range messages {
		blocks += len(message.Blocks)
	}
	short := func(text string) string {
		if len(text) <= room/blocks {
			return text
		}
		return model.Clip(text, room/blocks) + "…"
	}
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Blocks = slices.Clone(messages[i].Blocks)
		for j, block := range messages[i].Blocks {
			messages[i].Blocks[j].Text = short(block.Text)
			if result := block.ToolResult; result != nil {
				messages[i].Blocks[j].ToolResult = &model.ToolResult{ID: result.ID, Text: short(result.Text), Failed: result.Failed}
			}
		}
	}
	return messages
}

func sum(sizes []int) (total int) {
	for _, size := range sizes {
		total += size
	}
	return total
}

func (b Builder) ask(summarize run.Span) Call {
	request := b.prompt(summarize)
	attempt := b.worstCase(request, summarize == run.Span{})
	attempt.Prompt, attempt.Prefix, attempt.Compacts = b.digest(request), b.prefix(), summarize
	attempt.Cut, attempt.Fallback = b.State.Window.Cut, b.fallback
	return Call{Request: request, Attempt: attempt}
}

// On returns the builder for a call to the fallback model with an ID, or to the pinned one if that is empty.
func (b Builder) On(fallback string) Builder {
	if fallback != "" && b.Spec.Fallback != nil {
		state := *b.State
		state.Window = state.FallbackWindow
		b.State, b.Spec, b.fallback = &state, b.Spec.On(*b.Spec.Fallback), fallback
	}
	return b
}
