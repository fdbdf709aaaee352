package core

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/domain/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
)

// Prompt is the request of an attempt that has just been applied.
func (f Frame) Prompt(asked run.Attempt) model.Request {
	return f.on(asked.Fallback).prompt(asked.Compacts)
}

// maxTokens has room for a thinking budget beside the reply, as far as the model allows.
func (f Frame) maxTokens() int {
	wanted := f.Spec.Bounds.ReplyTokens + f.Spec.Thinking.Budget
	return min(wanted, cmp.Or(f.Spec.MaxTokens, wanted))
}

// prompt is the request for the model's next reply or, given a span, for a summary of it.
// Between summaries it only ever grows, which signed reasoning and the cache both need.
func (f Frame) prompt(summarize run.Span) model.Request {
	request := model.Request{
		Model: f.Spec.Model, BaseModel: f.Spec.BaseModel, MaxTokens: f.maxTokens(), Temperature: f.Spec.Temperature, Thinking: f.Spec.Thinking, Guardrail: f.Spec.Guardrail,
	}
	if summarize != (run.Span{}) {
		request.System, request.Messages = summaryRules, f.toSummarize(summarize)
		return request
	}
	var messages []model.Message
	for _, turn := range asSent(f.sentTurns()) {
		messages = append(messages, turn.Messages...)
	}
	messages = append(messages, f.transcript()...)
	messages[0].Blocks = slices.Concat(f.preface(), messages[0].Blocks)
	request.System, request.Tools, request.Messages, request.Cache = f.Spec.System, f.Spec.Tools, wellFormed(messages), f.Spec.Cache
	if f.Spec.Output != nil && f.Spec.CanForce {
		if request.Force = model.AnyTool; len(f.Spec.Tools) == 1 {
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
func (f Frame) preface() (blocks []model.Block) {
	if f.State.Window.Cut.Preface {
		return []model.Block{note("Earlier turns of this conversation were left out.")}
	}
	if (f.History.Cut && f.State.TurnsRecap.Turns == 0) || f.State.Window.Cut.Turns > 0 {
		blocks = append(blocks, note("Earlier turns of this conversation were left out."))
	}
	if recap := f.turnsRecap(); recap.Turns > 0 {
		blocks = append(blocks, note("Earlier turns of this conversation were summarized."), untrusted("summary", recap.Text))
	}
	if len(blocks) > 0 && !reflect.ValueOf(f.History.Memory).IsZero() {
		blocks = append(blocks, remember(f.History.Memory)...)
	}
	return blocks
}

func remember(memory run.Memory) []model.Block {
	return []model.Block{note("This record was kept word for word. Where a summary differs, the record is right."), untrusted("record", memory)}
}

// transcript is the run's own messages. Unless it has a final answer, the last is the user's.
func (f Frame) transcript() []model.Message {
	s := f.State
	opening := message(model.User, model.Block{Text: s.Opening.Input})
	if s.Opening.UntrustedInput != "" {
		opening.Blocks = append(opening.Blocks, untrusted("third_party", s.Opening.UntrustedInput))
	}
	if recap := s.StepsRecap; recap.Steps > 0 {
		opening.Blocks = append(opening.Blocks, note("Your first steps on this request were summarized."), untrusted("summary", recap.Text))
	}
	if s.Window.Cut.Steps > 0 {
		opening.Blocks = append(opening.Blocks, note("Some of your steps on this request were left out."))
	}
	first := f.firstSentStep()
	if first > 0 {
		opening.Blocks = append(opening.Blocks, remember(f.memoryOf(s.Steps[:first]))...)
	}
	messages, prefix := []model.Message{opening}, f.prefix()
	for _, step := range s.Steps[first:] {
		exchange := f.exchange(step)
		if step.Prefix != prefix {
			dropReasoning(exchange)
		}
		messages = append(messages, exchange...)
	}
	return messages
}

// prefix names the model and what comes before the run's steps. Reasoning is signed against those, and a summary, a cut or an expiry changes it.
func (f Frame) prefix() string {
	prefix := fmt.Sprint(f.turnsRecap().Turns, len(f.pastTurns()), f.State.StepsRecap.Steps, len(f.History.Memory.FirstRequest))
	if f.State.Window.Cut != (run.Cut{}) {
		prefix += fmt.Sprint(f.State.Window.Cut)
	}
	return prefix + f.fallback
}

func dropReasoning(messages []model.Message) {
	for i := range messages {
		messages[i].Blocks = slices.DeleteFunc(messages[i].Blocks, func(b model.Block) bool { return b.Reasoning != nil })
	}
}

// exchange is one step's reply, and whatever answered it.
func (f Frame) exchange(step run.Step) []model.Message {
	switch {
	case step.Problem != "":
		return []model.Message{message(model.Assistant, note("This reply was discarded.")), message(model.User,
			note("Your last answer could not be used (%s). Here it is, with what is wrong. Correct it, and call %s again.", step.Flaw, builtin.Submit),
			untrusted("validator", rejected{Answer: clip(attempted(step.Reply), maxQuotedBytes), Problem: step.Problem}))}
	case step.Flaw != "":
		return []model.Message{message(model.Assistant, note("This reply was discarded.")),
			message(model.User, note("Your last reply could not be used (%s), and no tool was called. %s", step.Flaw, remedy(step.Flaw)))}
	case step.Output != nil: // As text, since a call would need a result.
		return []model.Message{message(model.Assistant, model.Block{Text: string(step.Output)})}
	case len(step.Calls) > 0:
		return []model.Message{said(step), f.results(step)}
	case isFinal(step.Stop):
		return []model.Message{said(step)}
	default:
		return nil
	}
}

func said(step run.Step) model.Message {
	return message(model.Assistant, slices.DeleteFunc(slices.Clone(step.Blocks), func(b model.Block) bool {
		return b.Reasoning == nil && b.ToolUse == nil && strings.TrimSpace(b.Text) == ""
	})...)
}
