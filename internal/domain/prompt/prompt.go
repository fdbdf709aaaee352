// Package prompt says what a model is sent: its messages, what is summarized or left out of them, and what they can cost. It is pure.
package prompt

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/reply"
	"interlock/internal/domain/run"
)

// Builder is all that a run's prompts depend on.
type Builder struct {
	State   *run.State
	Spec    run.Spec
	History run.History
	// Awaited are the approvals of the sub-agent that the run is waiting for.
	Awaited []run.Approval
	// Memo may be nil.
	Memo *Memo
	// hindsight has calls told as they stand now, for another run.
	hindsight bool
	// fallback is the ID of the fallback model, if Spec has that in place of the pinned one.
	fallback string
}

// Call is a request to a model, and the most that it can use.
type Call struct {
	Request model.Request
	Attempt run.Attempt
}

// Rebuild returns the request of an attempt that has just been applied.
func (b Builder) Rebuild(asked run.Attempt) model.Request {
	return b.On(asked.Fallback).prompt(asked.Compacts)
}

// maxTokens has room for a thinking budget beside the reply, as far as the model allows.
func (b Builder) maxTokens() int {
	wanted := b.Spec.Bounds.ReplyTokens + b.Spec.Thinking.Budget
	return min(wanted, cmp.Or(b.Spec.MaxTokens, wanted))
}

// prompt is the request for the model's next reply or, given a span, for a summary of it.
// Between summaries it only ever grows, which signed reasoning and the cache both need.
func (b Builder) prompt(summarize run.Span) model.Request {
	request := model.Request{
		Model: b.Spec.Model, BaseModel: b.Spec.BaseModel, MaxTokens: b.maxTokens(), Temperature: b.Spec.Temperature, Thinking: b.Spec.Thinking, Guardrail: b.Spec.Guardrail,
	}
	if summarize != (run.Span{}) {
		request.System, request.Messages = summaryRules, b.toSummarize(summarize)
		return request
	}
	var messages []model.Message
	for _, turn := range asSent(b.sentTurns()) {
		messages = append(messages, turn.Messages...)
	}
	messages = append(messages, b.transcript()...)
	b.limitFiles(messages)
	messages[0].Blocks = slices.Concat(b.preface(), messages[0].Blocks)
	request.System, request.Tools, request.Messages, request.Cache = b.Spec.System, b.Spec.Tools, wellFormed(messages), b.Spec.Cache
	if b.Spec.Output != nil && b.Spec.CanForce {
		request.Force = model.AnyTool
		if len(b.Spec.Tools) == 1 {
			request.Force = builtin.Submit
		}
	}
	return request
}

// note is the harness speaking. It never quotes a model, a tool or a third party.
func note(format string, args ...any) model.Block {
	return model.Block{Text: "[Harness: " + fmt.Sprintf(format, args...) + "]"}
}

func untrusted[T any](source string, content T) model.Block {
	return model.Block{Text: model.Untrusted(source, content)}
}

func message(role model.Role, blocks ...model.Block) model.Message {
	return model.Message{Role: role, Blocks: blocks}
}

// preface stands in for the turns that are not sent.
func (b Builder) preface() (blocks []model.Block) {
	if b.State.Window.Cut.Preface {
		return []model.Block{note("Earlier turns of this conversation were left out.")}
	}
	if (b.History.Cut && b.State.TurnsRecap.Turns == 0) || b.State.Window.Cut.Turns > 0 {
		blocks = append(blocks, note("Earlier turns of this conversation were left out."))
	}
	if recap := b.turnsRecap(); recap.Turns > 0 {
		blocks = append(blocks, note("Earlier turns of this conversation were summarized."), untrusted("summary", recap.Text))
	}
	if len(blocks) > 0 && !reflect.ValueOf(b.History.Memory).IsZero() {
		blocks = append(blocks, remember(b.History.Memory)...)
	}
	return blocks
}

func remember(memory run.Memory) []model.Block {
	return []model.Block{note("This record was kept word for word. Where a summary differs, the record is right."), untrusted("record", memory)}
}

// transcript is the run's own messages. Unless it has a final answer, the last is the user's.
func (b Builder) transcript() []model.Message {
	s := b.State
	opening := message(model.User, attached(s.Request.Files)...)
	if strings.TrimSpace(s.Opening.Input) != "" { // A request can be a file alone.
		opening.Blocks = slices.Insert(opening.Blocks, 0, model.Block{Text: s.Opening.Input})
	}
	if s.Opening.UntrustedInput != "" {
		opening.Blocks = append(opening.Blocks, untrusted("third_party", s.Opening.UntrustedInput))
	}
	if recap := s.StepsRecap; recap.Steps > 0 {
		opening.Blocks = append(opening.Blocks, note("Your first steps on this request were summarized."), untrusted("summary", recap.Text))
	}
	if s.Window.Cut.Steps > 0 {
		opening.Blocks = append(opening.Blocks, note("Some of your steps on this request were left out."))
	}
	first := b.firstSentStep()
	if first > 0 {
		opening.Blocks = append(opening.Blocks, remember(b.memoryOf(s.Steps[:first]))...)
	}
	messages, prefix := []model.Message{opening}, b.prefix()
	for _, step := range s.Steps[first:] {
		exchange := b.exchange(step)
		if step.Prefix != prefix {
			dropReasoning(exchange)
		}
		messages = append(messages, exchange...)
	}
	return messages
}

// prefix names the model and what comes before the run's steps. Reasoning is signed against those, and a summary, a cut or an expiry changes it.
func (b Builder) prefix() string {
	prefix := fmt.Sprint(b.turnsRecap().Turns, len(b.pastTurns()), b.State.StepsRecap.Steps, len(b.History.Memory.FirstRequest))
	if b.State.Window.Cut != (run.Cut{}) {
		prefix += fmt.Sprint(b.State.Window.Cut)
	}
	return prefix + b.fallback
}

func dropReasoning(messages []model.Message) {
	for i := range messages {
		messages[i].Blocks = slices.DeleteFunc(messages[i].Blocks, func(block model.Block) bool { return block.Reasoning != nil })
	}
}

// exchange is one step's reply, and whatever answered it.
func (b Builder) exchange(step run.Step) []model.Message {
	switch {
	case step.Problem != "":
		return []model.Message{message(model.Assistant, note("This reply was discarded.")), message(model.User,
			note("Your last answer could not be used (%s). Here it is, with what is wrong. Correct it, and call %s again.", step.Flaw, builtin.Submit),
			untrusted("validator", rejected{Answer: model.Clip(reply.Attempted(step.Reply), maxQuotedBytes), Problem: step.Problem}))}
	case step.Flaw != "":
		return []model.Message{message(model.Assistant, note("This reply was discarded.")),
			message(model.User, note("Your last reply could not be used (%s), and no tool was called. %s", step.Flaw, reply.Remedy(step.Flaw)))}
	case step.Output != nil: // As text, since a call would need a result.
		return []model.Message{message(model.Assistant, model.Block{Text: string(step.Output)})}
	case len(step.Calls) > 0:
		return []model.Message{said(step), b.results(step)}
	case step.Stop.Final():
		return []model.Message{said(step)}
	default:
		return nil
	}
}

func said(step run.Step) model.Message {
	return message(model.Assistant, slices.DeleteFunc(slices.Clone(step.Blocks), func(block model.Block) bool {
		return block.Reasoning == nil && block.ToolUse == nil && strings.TrimSpace(block.Text) == ""
	})...)
}

// maxQuotedBytes is how much of a rejected answer is sent back to be corrected.
const maxQuotedBytes = 16 << 10

type rejected struct {
	Answer  string `json:"answer"`
	Problem string `json:"problem"`
}
