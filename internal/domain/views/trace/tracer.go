package trace

import (
	"cmp"
	"fmt"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// Tracer folds a run's events into spans. The zero value is ready for the first event.
type Tracer struct {
	state   run.State
	subject Subject
	// event is the one being added, and seq its number.
	event run.Event
	seq   int
	// open has at most one span of a kind for the run, and one for each call.
	open   map[slot]*Span
	closed []Span
	// doubted has the calls whose latest attempt was uncertain.
	doubted map[int]bool
	// sent has the tool's name for each call's latest send, as of its latest attempt.
	sent map[int]string
}

type slot struct {
	kind Kind
	call int
}

// Add folds in the next event, and returns the spans that it ends.
func (t *Tracer) Add(e run.Event) ([]Span, error) {
	if err := t.state.Apply(e); err != nil {
		return nil, err
	}
	t.event, t.seq, t.closed = e, t.seq+1, nil
	if e.Step == 0 { // Every span of an earlier reply has ended.
		t.add(e, t.state.CallOf(e))
	}
	return t.closed, nil
}

// Unfinished returns the spans that no event has ended, as they now stand. It comes after the last event.
func (t *Tracer) Unfinished() []Span {
	t.closed = nil
	t.endRequest()
	spans := t.closed
	if root := t.open[slot{kind: Run}]; root != nil {
		root.Usage, root.Outcome = t.state.View().Usage, string(t.state.Status())
	}
	for _, open := range t.open {
		open.Subject = t.subject
		spans = append(spans, *open)
	}
	return spans
}

// SkipTo numbers the next event, where some before it are left out.
func (t *Tracer) SkipTo(seq int) { t.seq = seq - 1 }

// begin opens a span in its slot, under the call's span or the run's.
func (t *Tracer) begin(at slot, name string, start time.Time) *Span {
	s := &Span{ID: spanID(t.subject.RunID, fmt.Sprint(at.kind, t.seq)), Kind: at.kind, Name: name, Opened: t.seq, Start: start}
	if parent := cmp.Or(t.open[slot{Call, at.call}], t.open[slot{kind: Run}]); parent != nil {
		s.Parent, s.Tool, s.CallName = parent.ID, parent.Tool, parent.CallName
	}
	t.open[at] = s
	return s
}

// end closes the span in a slot, if there is one.
func (t *Tracer) end(at slot, end time.Time, outcome, code string) {
	s := t.open[at]
	if s == nil {
		return
	}
	if end.Before(s.Start) { // Two machines' clocks.
		end = s.Start
	}
	s.Subject, s.End, s.Closed, s.Outcome, s.Code = t.subject, end, t.seq, outcome, code
	s.ModelID = cmp.Or(s.Fallback, s.ModelID)
	t.closed = append(t.closed, *s)
	delete(t.open, at)
}

func (t *Tracer) add(e run.Event, call *run.Call) {
	whole := t.open[slot{Call, e.Call}]
	if whole != nil && call.Named() {
		whole.Tool, whole.Name = call.Name, "execute_tool "+call.Name
	}
	switch e.Kind() {
	case run.EventAccepted, run.EventSalvaged:
		if t.open == nil {
			t.accept(t.state.Request, e.Arrival)
		}
	case run.EventStarted:
		t.subject.Provenance = e.Started.Provenance
		t.endRequest()
		t.end(slot{kind: Queue}, e.At, "", "")
		t.beginCalls()
	case run.EventHeld:
		t.end(slot{kind: Hold}, e.At, "", "")
		t.begin(slot{kind: Hold}, "held "+e.Held.Code, e.At)
	case run.EventReleased:
		t.end(slot{kind: Hold}, e.At, "", "")
	case run.EventRecovered:
		t.end(slot{kind: Model}, e.At, "", fault.CodeWorkerLost)
	case run.EventAsked:
		t.begin(slot{kind: Model}, "chat "+cmp.Or(e.Fallback, t.subject.ModelID), e.At).Fallback = e.Fallback
	case run.EventReplied:
		t.endModel(e.Replied.Tokens, e.Replied.CostMicroUSD, string(e.Replied.Stop), e.Replied.Flaw)
		t.beginCalls()
	case run.EventCompacted:
		t.endModel(e.Compacted.Tokens, e.Compacted.CostMicroUSD, "summary", e.Compacted.Flaw)
	case run.EventFailed:
		t.end(slot{kind: Model}, e.At, "", e.Failed.Error.Code)
	case run.EventFinished:
		t.finish(*e.Finished)
	case run.EventRuled:
		t.rule(call, *e.Ruled)
	case run.EventDecided:
		t.decide(call, *e.Decided)
	case run.EventDelegated:
		whole.Ref = *e.Delegated
	case run.EventDeferred:
		t.attempt(call, e.Deferred.Outcome)
	case run.EventResolved:
		t.resolve(call, *e.Resolved)
	case run.EventReferred:
		t.refer(call, *e.Referred)
	case run.EventSettled:
		t.end(slot{Referral, call.Number}, e.At, string(e.Settled.Status), "")
	case run.EventParked, run.EventStopping, run.EventScreened, run.EventRepeated, run.EventWithdrawn, run.EventJoined:
	}
}

func (t *Tracer) accept(r run.Request, arrival run.Arrival) {
	t.open, t.doubted, t.sent = map[slot]*Span{}, map[int]bool{}, map[int]string{}
	t.subject = Subject{RunID: r.RunID(), Agent: r.Agent, Tenant: r.Actor.Tenant}
	if r.ConversationID != "" {
		t.subject.Conversation = digest.Of(r.Actor.Tenant, r.Actor.ID, r.ConversationID)
	}
	if r.Delegation != nil {
		t.subject.DelegatedBy = r.Delegation.Call
	}
	start := t.event.At
	if !arrival.At.IsZero() && arrival.At.Before(start) {
		start = arrival.At
	}
	t.begin(slot{kind: Run}, "invoke_agent "+r.Agent, start)
	if arrival.Route != "" {
		t.begin(slot{kind: Request}, arrival.Route, start)
		start = t.event.At
	}
	t.begin(slot{kind: Queue}, "queue", start)
}

// endRequest waits for a worker's first event, since only workers report spans.
func (t *Tracer) endRequest() { t.end(slot{kind: Request}, t.state.AcceptedAt, "", "") }

func (t *Tracer) endModel(tokens model.Tokens, cost int64, outcome, flaw string) {
	if s := t.open[slot{kind: Model}]; s != nil {
		s.Usage = run.Usage{Tokens: tokens, CostMicroUSD: cost}
	}
	t.end(slot{kind: Model}, t.event.At, outcome, flaw)
}

func (t *Tracer) finish(ending run.Ending) {
	t.endRequest()
	for _, kind := range []Kind{Queue, Hold, Model} {
		t.end(slot{kind: kind}, t.event.At, "abandoned", "")
	}
	root := t.open[slot{kind: Run}]
	if root == nil {
		return // It had ended before it was salvaged.
	}
	root.Usage, root.Intervened = t.state.View().Usage, t.state.Intervened
	t.end(slot{kind: Run}, t.event.At, string(ending.Reason), cmp.Or(ending.Error, &fault.Error{}).Code)
}
