package core

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
)

func (f Frame) redactor(salt string) redact.Redactor {
	return redact.Redactor{Secrets: f.Secrets, Kinds: f.Spec.Personal, Salt: salt, Known: f.Gate.Placeholders}
}

// Show adds to an event that is about to be applied whatever of it must be redacted.
// All that a prompt takes from outside comes through here.
func (f Frame) Show(e run.Event) run.Event {
	start := cmp.Or(e.Started, f.State.Start)
	if start == nil {
		return e
	}
	r, used := f.redactor(start.Salt), redact.Table{}
	switch request := f.State.Request; {
	case e.Started != nil:
		opening := run.Opening{Input: r.Text(request.Input, used), UntrustedInput: r.Text(request.UntrustedInput, used)}
		if opening.Input != request.Input || opening.UntrustedInput != request.UntrustedInput {
			e.Shown.Opening = &opening
		}
	case e.Replied != nil && e.Replied.Problem != "": // A validator quotes values with their placeholders restored.
		e.Replied.Problem = r.Text(e.Replied.Problem, used)
	case e.Replied != nil: // So that the run's own state can show its caller what a call asked for.
		for _, use := range e.Replied.ToolUses() {
			maps.Copy(used, f.Gate.Placeholders.MentionedIn(string(use.Input)))
		}
	case e.ShownAmendment() != nil:
		// Where placeholders are restored, an approver's values may be personal whatever their shape.
		tool := f.Tools[f.State.CallOf(e).Name]
		masked := slices.DeleteFunc(slices.Clone(tool.Data.Redacted), func(path string) bool { return slices.Contains(tool.ModelText, path) })
		e.Shown.Amendment = &run.Amendment{Arguments: r.JSON(e.Decided.Arguments, redact.Fields{Masked: masked}, used), Reason: r.Text(e.Decided.Reason, used)}
	case e.Outcome() != nil:
		data := f.Tools[f.State.CallOf(e).Name].Data
		if shown := e.Outcome().Redacted(r, redact.Fields{Hidden: data.Hidden, Masked: data.Masked}, used); !reflect.DeepEqual(&shown, e.Outcome()) {
			e.Shown.Outcome = &shown
		}
	}
	maps.DeleteFunc(used, func(name, _ string) bool { return f.State.Placeholders[name] != "" })
	e.Shown.Placeholders = used
	if len(used) == 0 {
		e.Shown.Placeholders = nil
	}
	return e
}

// screening returns the latest results that a guardrail has yet to see, if there are any.
func (f Frame) screening() (screen Screen) {
	for _, call := range f.State.Calls() {
		if f.unscreened(call) {
			screen.Calls, screen.Texts = append(screen.Calls, call), append(screen.Texts, f.resultText(call, *call.Shown))
		}
	}
	return screen
}
