package core

import (
	"maps"
	"time"

	"interlock/internal/base/redact"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/prompt"
	"interlock/internal/domain/reply"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// Frame is everything that a decision depends on.
type Frame struct {
	State   *run.State
	Spec    run.Spec
	History run.History
	// Agent, Tools and Secrets are as deployed now. The agent is zero if it is gone.
	Agent   agent.Agent
	Tools   contract.Catalog
	Secrets redact.Secrets
	// Counted is set if the run was counted towards quotas when it was accepted.
	Counted bool
	Now     time.Time

	// placeholders are the conversation's and the run's.
	placeholders redact.Table
	// fresh is the ID of a grant that this worker has just made, and that nobody has taken to its tool.
	fresh string
	// awaited are the approvals of the sub-agent that the run is waiting for.
	awaited []run.Approval
	// withPerson is set if the conversation was handed off when the run was loaded.
	withPerson bool
	memo       *prompt.Memo
	tracing    *tracing
}

// Gate is the run's.
func (f Frame) Gate() gate.Gate {
	return gate.Gate{State: f.State, Offered: f.Spec.Tools, Agent: f.Agent, Placeholders: f.placeholders, Age: f.Spec.Bounds.Age}
}

func (f Frame) prompts() prompt.Builder {
	return prompt.Builder{State: f.State, Spec: f.Spec, History: f.History, Awaited: f.awaited, Memo: f.memo}
}

func (f Frame) replies() reply.Reader {
	return reply.Reader{State: f.State, Spec: f.Spec, Tools: f.Tools, Gate: f.Gate(), Defuse: f.defuse}
}

// defuse is for a model's words, which it writes only once every earlier call has its result.
func (f Frame) defuse(text string) string {
	steps := len(f.State.Steps)
	if len(f.State.Open()) > 0 {
		steps--
	}
	return f.tracedThrough(steps).Defuse(text)
}

// Machine is a run in one worker's hands. It is not safe for concurrent use.
type Machine struct {
	Frame
	uncommitted Ready
	// busySince is the start of the work that no event has accounted for yet.
	busySince time.Time
	// loadedAt is the run's mark as it was loaded. It is zero once the machine has done more than try again.
	loadedAt outageMark
}

// New returns the machine for a run as it was loaded.
func New(f Frame) *Machine {
	f.placeholders, f.memo = redact.Table{}, &prompt.Memo{}
	f.tracing = &tracing{tracer: &origin.Tracer{}}
	f.tracing.tracer.Add(origin.Evidence{}) // Until it is restored, nothing is known of what it has read.
	return &Machine{Frame: f, busySince: f.Now, loadedAt: outageMarkOf(f.State)}
}

// Next returns what a run that has started, or is stopping, must do now.
func (m *Machine) Next(now time.Time) Action {
	m.Now = now
	for {
		action := m.next()
		own, needsNoWork := action.(record)
		if !needsNoWork {
			return action
		}
		m.record(own.event)
	}
}

// Input is what came of an action.
type Input interface{ feed(*Machine) }

// Step takes an input in, and reports whether it led to any event.
func (m *Machine) Step(now time.Time, in Input) bool {
	m.Now = now
	before := len(m.uncommitted.Events)
	in.feed(m)
	return len(m.uncommitted.Events) > before
}

// Fact is an input that is an event already.
type Fact run.Event

func (in Fact) feed(m *Machine) { m.record(run.Event(in)) }

// record applies an event, and keeps it for the next commit.
func (m *Machine) record(event run.Event) {
	event = m.stamp(event)
	m.uncommitted = m.with(m.uncommitted, event)
	m.apply(event)
}

func (m *Machine) stamp(event run.Event) run.Event {
	event.At, event.Took = m.Now, max(0, m.Now.Sub(m.busySince))
	if call := m.State.CallOf(event); call != nil && (event.Ruled != nil || call.Version == 0) {
		event.Version = m.Tools[call.Name].Version
	}
	return m.show(event)
}

func (m *Machine) apply(event run.Event) {
	if err := m.State.Apply(event); err != nil {
		panic(err) // A bug in the core.
	}
	m.busySince = event.At
	if !onlyTries(event) {
		m.loadedAt = outageMark{}
	}
	maps.Copy(m.placeholders, event.Shown.Placeholders)
}
