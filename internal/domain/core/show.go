package core

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// show adds to an event that is about to be applied whatever of it must be redacted.
// All that a prompt takes from outside comes through here.
func (f Frame) show(e run.Event) run.Event {
	start := cmp.Or(e.Started, f.State.Start)
	if start == nil {
		return e
	}
	r, used := f.redactor(start), redact.Table{}
	switch e.Kind() {
	case run.EventStarted:
		request := f.State.Request
		opening := run.Opening{Input: r.Text(request.Input, used), UntrustedInput: r.Text(request.UntrustedInput, used)}
		if request.Direct() {
			maps.Copy(used, f.placeholders.MentionedIn(string(request.Order.Arguments)))
			opening.Arguments = r.JSON(request.Order.Arguments, personalArguments(f.Tools[request.Order.Tool]), used)
		}
		if opening.Input != request.Input || opening.UntrustedInput != request.UntrustedInput || (request.Direct() && len(used) > 0) {
			e.Shown.Opening = &opening
		}
	case run.EventReplied:
		if e.Replied.Problem != "" { // A validator quotes values with their placeholders restored.
			e.Replied.Problem = r.Text(e.Replied.Problem, used)
			break
		}
		e.Shown.Aside = f.defusedAside(*e.Replied)
		for _, use := range e.Replied.ToolUses() { // So that the run's own state can show its caller what a call asked for.
			maps.Copy(used, f.placeholders.MentionedIn(string(use.Input)))
		}
	case run.EventDecided:
		if e.Decided.Choice != run.Edit {
			break
		}
		personal := personalArguments(f.Tools[f.State.CallOf(e).Name])
		e.Shown.Amendment = &run.Amendment{Arguments: r.JSON(e.Decided.Arguments, personal, used), Reason: r.Text(e.Decided.Reason, used)}
	case run.EventDeferred, run.EventResolved, run.EventSettled:
		data := f.Tools[f.State.CallOf(e).Name].Data
		if shown := e.Outcome().Redacted(r, redact.Fields{Hidden: data.Hidden, Masked: data.Masked}, used); !reflect.DeepEqual(&shown, e.Outcome()) {
			e.Shown.Outcome = &shown
		}
	case run.EventAccepted, run.EventRecovered, run.EventParked, run.EventHeld, run.EventReleased, run.EventStopping, run.EventSalvaged,
		run.EventFinished, run.EventAsked, run.EventFailed, run.EventCompacted, run.EventRuled, run.EventScreened, run.EventRepeated,
		run.EventWithdrawn, run.EventJoined, run.EventDelegated, run.EventReferred: // No prompt quotes these unredacted.
	}
	maps.DeleteFunc(used, func(name, _ string) bool { return f.State.Placeholders[name] != "" })
	if len(used) > 0 {
		e.Shown.Placeholders = used
	}
	return e
}

// defusedAside is empty unless a reply makes calls, and its text has a link that may not be passed on.
func (f Frame) defusedAside(reply run.Answer) string {
	if !reply.MakesCalls() {
		return ""
	}
	written := reply.Text()
	if safe := f.defuse(written); safe != written {
		return safe
	}
	return ""
}

func (f Frame) redactor(start *run.Start) redact.Redactor {
	return redact.Redactor{Secrets: f.Secrets.With(f.State.Request.Password), Kinds: f.Spec.Personal, Salt: start.Salt, Known: f.placeholders}
}

// personalArguments are those in which placeholders are restored. A value that comes there from outside may be personal whatever its shape.
func personalArguments(tool contract.Contract) redact.Fields {
	return redact.Fields{Masked: slices.DeleteFunc(slices.Clone(tool.Data.Redacted), func(path string) bool { return slices.Contains(tool.ModelText, path) })}
}
