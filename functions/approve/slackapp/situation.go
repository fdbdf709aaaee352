package slackapp

import (
	"fmt"
	"strings"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
)

// maxDetail keeps a card well inside what Slack takes in one message.
const maxDetail = 10_000

func fits(parts ...string) bool { return len(inert(strings.Join(parts, ""))) <= maxDetail }

func elsewhere(c views.Case) string { return "To read and decide it: interlock approvals show " + c.ID }

// situation is all that an approver must see. It has few parts however long it is, since a message has few blocks.
func situation(c views.Case) (parts []string) {
	add := func(given bool, part string) {
		if given {
			parts = append(parts, part)
		}
	}
	if c.Repeats != nil {
		parts = append(parts, repetition(*c.Repeats))
	}
	add(len(c.Changes) > 0, changes(c.Changes))
	parts = append(parts, requester(c))
	add(c.Request != "", "They wrote:"+quoted(c.Request))
	add(len(c.LaterMessages) > 0, laterMessages(c))
	add(len(c.Attachments) > 0, fmt.Sprintf("Files attached: %d. To see them, open the console, or run: interlock approvals show %s --save DIR", len(c.Attachments), c.ID))
	parts = append(parts, "Action: "+c.Tool+listing(c.Arguments, c.Untrusted))
	add(len(c.Untrusted) > 0, "Values marked UNTRUSTED are not in the requester's own words or in a trusted record. They came from third-party text, the model or an edit.")
	add(c.Preview != "", "Preview:"+quoted(c.Preview))
	add(len(c.SameResource) > 0, related(c.SameResource))
	return append(parts, "Why you are asked:"+quoted(c.Reason))
}

func requester(c views.Case) string {
	who := fmt.Sprintf("Asked for by %q of %q, through the agent %q.", c.Requester.ID, c.Requester.Tenant, c.Agent)
	if len(c.Editors) > 0 {
		who += fmt.Sprintf(" Edited by %s, so someone else must decide.", names(c.Editors))
	}
	return who
}

func repetition(r run.Repeat) string {
	when := ""
	if !r.AppliedAt.IsZero() {
		when = " at " + clock(r.AppliedAt)
	}
	return fmt.Sprintf("THIS IS A REPEAT. The same thing was already done%s, as %q. Approving does it a second time.\n", when, r.EffectID) +
		"The model's reason, which is not the requester's words:" + quoted(r.Why)
}

func changes(all []run.Change) string {
	lines := []string{"THIS HAS CHANGED since a person said yes."}
	for _, c := range all {
		lines = append(lines, fmt.Sprintf("%q was:%s\nand is now:%s", c.Name, quoted(c.Was), quoted(c.Now)))
	}
	return strings.Join(lines, "\n")
}

func laterMessages(c views.Case) string {
	var lines []string
	for i, message := range c.LaterMessages {
		lines = append(lines, fmt.Sprintf("LATER MESSAGE %d of %d:%s", i+1, len(c.LaterMessages), quoted(message)))
	}
	return strings.Join(lines, "\n")
}

func related(others []views.Related) string {
	var lines []string
	for _, other := range others {
		line := fmt.Sprintf("ALSO WAITING on the same resource: %s, since %s, as %s", other.Tool, clock(other.CreatedAt), other.ID)
		if other.Requester != "" {
			line += fmt.Sprintf(", for %q", other.Requester)
		}
		if other.Preview != "" {
			line += quoted(other.Preview)
		} else {
			line += listing(other.Arguments, nil)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// outdated tells someone who acted on an earlier card or form what they have not seen.
func outdated(c views.Case) string {
	const why = "That did not count: the requester has sent a later message since this was shown."
	if !fits(laterMessages(c)) {
		return why + " It is too long to show here. " + elsewhere(c)
	}
	return why + " Read it, and decide again.\n" + laterMessages(c)
}
