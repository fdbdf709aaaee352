package review

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
)

// Case prints all that an approver must see. It quotes whatever others wrote, so that each fact keeps to its line.
func Case(w io.Writer, c views.Case) {
	line := terminal.Labelled(w, 11)
	line("status", true, "%s", c.Status)
	line("question", c.Kind == run.AboutOutcome, "Did this happen?")
	if r := c.Repeats; r != nil {
		line("REPEAT", true, "The same thing was already done, as %q. Approving does it a second time.", r.EffectID)
		line("  done at", !r.AppliedAt.IsZero(), "%s", r.AppliedAt.Format(time.RFC3339))
		line("  why", true, "in the model's words, not the requester's: %q", r.Why)
	}
	for _, change := range c.Changes {
		line("CHANGED", true, "%q, since a person said yes", change.Name)
		line("  was", true, "%q", change.Was)
		line("  now", true, "%q", change.Now)
	}
	line("request", c.Request != "", "%q", c.Request)
	for _, message := range c.LaterMessages {
		line("LATER", true, "%q", message)
	}
	attached(w, c.Attachments)
	line("action", true, "%s %s", c.Tool, c.Arguments)
	line("untrusted", len(c.Untrusted) > 0, "%q", c.Untrusted)
	line("preview", c.Preview != "", "%q", c.Preview)
	for _, other := range c.SameResource {
		line("also open", true, "%s, on the same resource since %s: %s %s", other.ID, other.CreatedAt.Format(time.RFC3339), other.Tool, other.Arguments)
		line("  for", other.Requester != "", "%q", other.Requester)
		line("  preview", other.Preview != "", "%q", other.Preview)
	}
	line("why", true, "%s", c.Reason)
	line("asked by", true, "%q, through the agent %q, in %s", c.Requester.ID, c.Agent, c.RunID)
	line("edited by", len(c.Editors) > 0, "%q", c.Editors)
	line("needs", c.IsConfirmation(), "its requester's confirmation")
	line("needs", !c.IsConfirmation(), "%d with the role %q", c.Approvers, c.ApproverRole)
	line("but not", len(c.Barred) > 0, "%q", c.Barred)
	line("approved", len(c.ApprovedBy) > 0, "%q", c.ApprovedBy)
	line("but you", c.CannotApprove != "", "cannot approve it: %s", c.CannotApprove)
	line("outcome", c.Action != nil, "%q", cmp.Or(c.Action, &actions.Entry{}).Summary)
	line("expires", !c.ExpiresAt.IsZero(), "%s", cmp.Or(c.ClosesAt, c.ExpiresAt).Format(time.RFC3339))
	line("digest", true, "%s", c.Digest)
	if d := c.Decision; d != nil {
		line("decision", true, "%s by %q at %s %s", d.Choice, d.By, d.At.Format(time.RFC3339), d.Arguments)
		line("reason", d.Reason != "", "%q", d.Reason)
	}
	if c.Card != nil {
		line("card", c.Card.Failures > 0, "failed %d times, last with %s", c.Card.Failures, c.Card.LastError)
	}
}

// Confirmation prints all that a requester must see before they say yes.
func Confirmation(w io.Writer, a run.Approval) {
	line := terminal.Labelled(w, 11)
	line("confirm", true, "%q", a.Summary)
	line("preview", a.Preview != "", "%q", a.Preview)
	line("action", true, "%s %s", a.Tool, a.Arguments)
	for _, change := range a.Changes {
		line("CHANGED", true, "%q, since you said yes. It was %q", change.Name, change.Was)
	}
	terminal.Printf(w, "%s", a.Reason)
}

// Flags marks a line about a case with what that line leaves out. It is empty, or starts with a space.
func Flags(c views.Case) string {
	var flags []string
	flag := func(holds bool, text string) { flags = append(flags, noteIf(holds, text)...) }
	flag(c.CannotApprove != "", "you cannot approve it")
	flag(c.Repeats != nil, "a repeat")
	flag(len(c.Changes) > 0, "changed since it was approved")
	flag(len(c.LaterMessages) > 0, fmt.Sprint("later messages: ", len(c.LaterMessages)))
	flag(len(c.Attachments) > 0, fmt.Sprint("attachments: ", len(c.Attachments)))
	flag(len(c.SameResource) > 0, fmt.Sprint("others on its resource: ", len(c.SameResource)))
	if len(flags) == 0 {
		return ""
	}
	return "  [" + strings.Join(flags, "; ") + "]"
}
