package prompt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf8"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Result is what a model is told of a call.
type Result struct {
	contract.Outcome
	// Excerpt takes the place of the output and the error, if they are too long.
	Excerpt
	Edited *edit  `json:"edited,omitempty"`
	Note   string `json:"note,omitempty"`
}

const (
	earlierNote = "An earlier call did this, and this call did nothing. The output is from then, and may no longer hold."
	// shadowNote has a trial show what the agent would do next. Only a run whose reply nobody is shown may be told it.
	shadowNote = "This is a trial. Go on, and answer, as you would if it had gone as it would have."
	repeatNote = " Only if the user clearly means a second one, call " + builtin.Repeat + " with this effect_id."
)

type edit struct {
	Note string `json:"note"`
	*run.Amendment
}

// Excerpt is part of an outcome's JSON.
type Excerpt struct {
	Text       string           `json:"excerpt,omitempty"`
	TotalBytes int              `json:"total_bytes,omitempty"`
	More       *builtin.Pointer `json:"more,omitempty"`
}

// results answers every call of a step in one message that holds nothing else.
func (b Builder) results(step run.Step) model.Message {
	answers, kind := message(model.User), "result "+strconv.Itoa(b.resultBytes())
	for _, call := range step.Calls {
		outcome := b.told(call)
		text := b.Memoized(call, kind, func() string { return b.resultText(call, outcome) })
		if masked := b.masked(call); masked != "" {
			text = masked
		}
		answers.Blocks = append(answers.Blocks, model.Block{ToolResult: &model.ToolResult{ID: call.ID, Text: text, Failed: outcome.Status == contract.Rejected}})
	}
	return answers
}

// told is a call's outcome as far as the model may know it.
func (b Builder) told(call *run.Call) contract.Outcome {
	shown, withheld := call.Shown, b.unscreened(call) || (call.Screening != nil && *call.Screening != model.Screening{})
	if b.hindsight && call.Settlement != nil {
		shown, withheld = call.ShownSettlement, b.Spec.Guardrail != nil // No guardrail has seen it.
	}
	if shown == nil { // Only later runs of the conversation see a call that is still open.
		return b.pending(call)
	}
	outcome := *shown
	if withheld {
		outcome.Output = nil
		outcome.Error = contract.Reject(fault.Validation, "guardrail_intervened", "the result was withheld by a guardrail; its status still holds", "Do not repeat the call.").Error
	}
	return outcome
}

// masked is the text that a guardrail gave in place of a call's result, if it gave any and that result still stands.
func (b Builder) masked(call *run.Call) string {
	if call.Screening == nil || b.hindsight && call.Settlement != nil {
		return ""
	}
	return call.Screening.Masked
}

func (b Builder) pending(call *run.Call) contract.Outcome {
	outcome := contract.Outcome{Status: run.Pending, Error: &contract.Error{
		Category: fault.Conflict, Code: "awaiting_approval", RetryClass: contract.NeedsHuman,
		SafeMessage: "this has not happened yet; the request is waiting for a person's approval", Hint: "Do not ask for it again.",
	}}
	var awaited []run.Approval
	if approval := call.Approval(); approval != nil {
		awaited = []run.Approval{*approval}
	} else if call.Child != "" {
		awaited = b.Awaited
	}
	for _, approval := range awaited {
		if approval.IsConfirmation() {
			outcome.Error.Code = "awaiting_confirmation"
			outcome.Error.SafeMessage = "this has not happened yet; the user has been shown it, and must confirm it there; saying yes to you does not confirm it"
		}
		outcome.ApprovalID = cmp.Or(outcome.ApprovalID, approval.ID)
		outcome.Error.Hint += fmt.Sprintf(" If the user no longer wants this %s, call %s with %s.", approval.Tool, builtin.Withdraw, approval.ID)
	}
	return outcome
}

func (b Builder) unscreened(call *run.Call) bool {
	return b.Spec.Guardrail != nil && call.Shown != nil && call.Screening == nil
}

func outcomeSize(outcome contract.Outcome) int {
	if outcome.Error == nil {
		return len(outcome.Output)
	}
	return len(outcome.Output) + len(outcome.Error.SafeMessage) + len(outcome.Error.Hint)
}

func (b Builder) resultText(call *run.Call, outcome contract.Outcome) string {
	return model.Untrusted("tool", b.result(call, outcome, b.resultBytes()))
}

func (b Builder) result(call *run.Call, outcome contract.Outcome, maxBytes int) Result {
	told := Result{Outcome: outcome}
	if outcomeSize(outcome) > maxBytes && call.Name != builtin.Fetch {
		told.Output, told.Error, told.Excerpt = nil, nil, b.cut(outcome, builtin.Pointer{ResultID: b.State.NameOf(call)})
	}
	// A run from format 1 has neither of the two, and its prompts must replay as they were sent.
	switch named, offered := outcome.EffectID != "", b.Spec.Offers(builtin.Repeat); {
	case outcome.Status == run.Shadowed && b.State.Request.Mode == run.Shadow && !b.State.Request.Direct():
		told.Note = shadowNote
	case outcome.Status != contract.AlreadyApplied:
	case named && offered:
		told.Note = earlierNote + repeatNote
	case named || offered:
		told.Note = earlierNote
	}
	if call.Amendment != nil {
		told.Edited = &edit{"An approver replaced your arguments with these. This result is theirs; the call that you made did not run.", call.Amendment}
	}
	return told
}

// cut returns the piece of an outcome at a pointer. It is empty past the end.
func (b Builder) cut(outcome contract.Outcome, at builtin.Pointer) Excerpt {
	whole, _ := json.Marshal(outcome) // It has been JSON before.
	start := min(at.Offset, len(whole))
	for start < len(whole) && !utf8.RuneStart(whole[start]) {
		start++
	}
	e := Excerpt{Text: model.Clip(string(whole[start:]), b.resultBytes()), TotalBytes: len(whole)}
	at.Offset = start + len(e.Text)
	if at.Offset < len(whole) {
		e.More = &at
	}
	return e
}

// Unscreened returns the latest calls whose results a guardrail has yet to see, and those results.
func (b Builder) Unscreened() (calls []*run.Call, texts []string) {
	for _, call := range b.State.Calls() {
		if b.unscreened(call) {
			calls = append(calls, call)
			texts = append(texts, b.resultText(call, *call.Shown))
		}
	}
	return calls, texts
}

// More returns the piece of a call's result at a pointer. It is empty past the end.
func (b Builder) More(call *run.Call, at builtin.Pointer) Excerpt {
	if b.masked(call) != "" && b.Spec.Guardrail != nil { // The piece is screened in its turn.
		return b.cut(*call.Shown, at)
	}
	return b.cut(b.told(call), at)
}
