package core

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Restored is what a run froze when it started, and what the earlier turns of its conversation left to trust.
type Restored struct {
	Spec    run.Spec
	History run.History
	Earlier []origin.Evidence
	// WithPerson is set if the conversation is handed off.
	WithPerson bool
}

func (in Restored) feed(m *Machine) {
	m.Spec, m.History, m.withPerson = in.Spec, in.History, in.WithPerson
	request, tracer := m.State.Request, origin.NewTracer(in.Spec.System, m.Agent.LinkHosts)
	if request.Delegation != nil {
		in.Earlier = []origin.Evidence{{Placeholders: request.Delegation.Placeholders, TrustedOnly: true}}
	}
	maps.Copy(m.placeholders, in.History.Placeholders)
	for _, evidence := range append(in.Earlier, opening(m.State)) {
		if request.Direct() {
			evidence.Said, evidence.Quoted = "", nil // What the user wrote went to our model, and not to this one.
		}
		tracer.Add(evidence)
		maps.Copy(m.placeholders, evidence.Placeholders)
	}
	tracer.Add(origin.Evidence{Quoted: []string{request.Password}, TrustedOnly: true})
	if !tracer.TrustedOnly() {
		for _, text := range outsideText(request, in.History) {
			tracer.Hear(text, "")
		}
	}
	m.tracing = &tracing{tracer: tracer}
}

// opening is the evidence in a run's request. Nobody knows what an outside agent has read.
func opening(s *run.State) origin.Evidence {
	r := s.Request
	e := origin.Evidence{Said: r.Said(), Placeholders: s.Placeholders, TrustedOnly: r.UntrustedInput == "" && len(r.Files) == 0 && r.Order == nil}
	if r.Delegation != nil {
		e.TrustedOnly = r.Delegation.TrustedOnly
	}
	if e.Said != "" {
		e.SaidAt = s.AcceptedAt
	}
	return e
}

// outsideText is what a model is sent before its first step, and that neither it nor its user wrote.
func outsideText(request run.Request, history run.History) []string {
	texts := []string{request.UntrustedInput, history.Recap.Text}
	if request.Delegation != nil {
		texts = append(texts, request.Input)
	}
	for _, turn := range history.Turns {
		for _, message := range turn.Messages {
			for _, block := range message.Blocks {
				if block.ToolResult != nil {
					texts = append(texts, block.ToolResult.Text)
				} else if model.IsUntrusted(block.Text) {
					texts = append(texts, block.Text)
				}
			}
		}
	}
	return texts
}

// tracing holds the evidence of the conversation, and of the run's first steps.
type tracing struct {
	tracer *origin.Tracer
	steps  int
}

// Trace follows a prepared call's arguments through what the model had seen when it made the call.
func (f Frame) Trace(call *run.Call, arguments json.RawMessage) origin.Trace {
	return f.traced().Trace(f.Agent.Tools[call.Name], arguments, f.Gate().Proposed(call))
}

// traced returns the tracer, with the evidence of every step before the latest.
func (f Frame) traced() *origin.Tracer { return f.tracedThrough(len(f.State.Steps) - 1) }

func (f Frame) tracedThrough(steps int) *origin.Tracer {
	t := f.tracing
	for ; t.steps < steps; t.steps++ {
		for _, call := range f.State.Steps[t.steps].Calls {
			e := f.gave(call)
			t.tracer.Add(e)
			if !e.TrustedOnly {
				echo := string(f.Gate().Proposed(call))
				t.tracer.Hear(string(call.Outcome.Output), echo)
				t.tracer.Hear(cmp.Or(call.Outcome.Error, &contract.Error{}).SafeMessage, echo)
			}
		}
	}
	return t.tracer
}

// gave is what a call's result adds to the evidence.
func (f Frame) gave(call *run.Call) origin.Evidence {
	switch outcome := call.Outcome; {
	case outcome == nil:
		return origin.Evidence{TrustedOnly: true}
	case call.Recalled != nil:
		return *call.Recalled
	case call.Return != nil:
		return origin.Evidence{TrustedOnly: call.Return.TrustedOnly && call.Settlement == nil}
	case call.Ruling != nil && outcome.Applied():
		e := origin.Read(f.Tools[call.Name], f.State.Request.Actor, call.Ruling.Arguments, outcome.Output)
		e.TrustedOnly = e.TrustedOnly && call.Settlement == nil
		return e
	default:
		return origin.Evidence{TrustedOnly: f.ownWords(call)}
	}
}

// ownWords reports whether a call's result is in the words of the harness or of an approver. A tool's error can quote anyone.
func (f Frame) ownWords(call *run.Call) bool {
	if builtin.Is(call.Name) {
		return call.Name != builtin.Fetch && !strings.HasPrefix(call.Name, builtin.DelegateTo)
	}
	ours := []string{fault.CodeInvalidArguments, fault.CodeUnknownTool, fault.CodeDenied, fault.CodePending, fault.CodeRejected, fault.CodeExpired, fault.CodeWithdrawn}
	return call.Outcome.Status == run.Shadowed || (!call.Granted() && call.Outcome.Error != nil && slices.Contains(ours, call.Outcome.Error.Code))
}

// evidence is all that a run leaves to those that come after it.
func (f Frame) evidence(s *run.State) origin.Evidence {
	e := opening(s)
	for call := range s.AllCalls() {
		e = e.With(f.gave(call))
	}
	slices.Sort(e.Vouched)
	e.Vouched = slices.Compact(e.Vouched)
	return e
}

func (f Frame) turn() *run.Turn {
	turn := f.prompts().Turn()
	if turn != nil {
		turn.Evidence, turn.Placeholders = f.evidence(f.State), f.placeholders
		// Each turn carries on what those before it read, since a summary outlasts them.
		turn.Evidence.TrustedOnly = turn.Evidence.TrustedOnly && !f.State.Salvaged && f.tracing.tracer.TrustedOnly()
	}
	return turn
}
