package core

import (
	"cmp"
	"slices"

	"interlock/internal/domain/builtin"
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

// nextCall returns the model call to make now, or why none can be made.
// A prompt that is known to overflow is shortened by a summary if one can be had, and else by leaving things out.
func (f Frame) nextCall() (Ask, *run.Ending) {
	ask := f.ask(run.Span{})
	if span := f.overgrown(ask.Attempt.MessageBytes); span != (run.Span{}) {
		if summarize := f.ask(span); f.worthAsking(summarize.Attempt) {
			return summarize, nil
		}
	}
	for f.overflows(ask.Attempt.MessageBytes) {
		state := *f.State
		state.Window.Cut = f.cutFurther(ask.Attempt.MessageBytes)
		if state.Window.Cut == f.State.Window.Cut {
			break
		}
		f.State = &state
		ask = f.ask(run.Span{})
	}
	if ask.Attempt.Prompt == f.State.Window.Refused {
		return ask, end(run.Failed, fault.Validation, model.CodeOverflow,
			"the request does not fit the model's context window by itself, with the agent's prompt, its tools and room for a reply of %d tokens", ask.Request.MaxTokens)
	}
	return ask, f.unaffordable(ask.Attempt)
}

func (f Frame) overflows(size int) bool {
	return f.State.Window.TooLong > 0 && size >= f.State.Window.TooLong
}

// worthAsking reports whether a summary's call is affordable, and well short of any that overflowed.
func (f Frame) worthAsking(summarize run.Attempt) bool {
	tooLong := f.State.Window.SummaryTooLong
	mayFit := tooLong == 0 || (tooLong/2 >= minSummarizedBytes && summarize.MessageBytes <= tooLong*3/4)
	return mayFit && f.unaffordable(summarize) == nil
}

// cutFurther leaves out one more thing, if anything is left to.
func (f Frame) cutFurther(size int) run.Cut {
	cut := f.State.Window.Cut
	switch span, results := f.surplus(size), f.cuttableResults(); {
	case span != run.Span{}:
		cut.Turns, cut.Steps = max(cut.Turns, span.Turns), max(cut.Steps, span.Steps)
	case len(results) > 0:
		cut.ResultBytes = max(slices.Max(results)/2, minResultBytes)
	case f.preface() != nil:
		cut.Preface = true
	}
	return cut
}

// largestPart is for a prompt that overflows though little of it is old. It returns all the turns,
// or all but the newest step, unless more is to be had by cutting results.
func (f Frame) largestPart(turnSizes, stepSizes []int) run.Span {
	turns, results := sum(turnSizes), sum(f.cuttableResults())
	olderSteps := max(0, len(stepSizes)-1)
	switch steps := sum(stepSizes[:olderSteps]); {
	case results >= max(turns, steps):
		return run.Span{}
	case turns >= steps:
		return run.Span{Turns: f.sentTurns()[len(turnSizes)-1].Number}
	default:
		return run.Span{Steps: f.firstSentStep() + olderSteps}
	}
}

// cuttableResults returns how much is sent of each result that could be shorter.
func (f Frame) cuttableResults() (sizes []int) {
	for _, step := range f.State.Steps[f.firstSentStep():] {
		for _, call := range step.Calls {
			size := outcomeSize(f.told(call))
			size = min(size, cmp.Or(f.resultBytes(), size))
			if size > minResultBytes && call.Name != builtin.Fetch {
				sizes = append(sizes, size)
			}
		}
	}
	return sizes
}

func (f Frame) resultBytes() int {
	return cmp.Or(f.State.Window.Cut.ResultBytes, f.Spec.Context.ResultBytes)
}

// fitting returns how many of some exchanges to summarize in one call: at least one, and no more than half of what has overflowed.
func (f Frame) fitting(sizes []int) int {
	w := f.State.Window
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
func (f Frame) abridged(messages []model.Message) []model.Message {
	room := f.State.Window.SummaryTooLong / 2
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
		return clip(text, room/blocks) + "…"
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
