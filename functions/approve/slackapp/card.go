package slackapp

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/slack-go/slack"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/contract"
)

// target is what a button or a form is about. Slack hands it back unchanged.
type target struct {
	Tenant string `json:"tenant"`
	ID     string `json:"id"`
	Digest string `json:"digest"`
	// Previewed is the digest of the edit that a form shows.
	Previewed string `json:"previewed,omitempty"`
}

func (t target) String() string {
	encoded, _ := json.Marshal(t) // Strings always encode.
	return string(encoded)
}

func title(c views.Case) string {
	if c.Kind == run.AboutOutcome {
		return fmt.Sprintf("Did this happen? %.100s", c.Tool)
	}
	return fmt.Sprintf("Approval for %.100s", c.Tool)
}

// render shows an action whole or not at all, and what it does not show cannot be approved from it.
func render(tools contract.Catalog, c views.Case) []slack.Block {
	blocks := []slack.Block{slack.NewHeaderBlock(plain(title(c)), slack.HeaderBlockOptionBlockID(c.ID))}
	parts := situation(c)
	whole := fits(parts...)
	if !whole {
		parts = []string{"This action, with what the requester has written, is too long to show in full, so it cannot be approved here. " + elsewhere(c)}
	}
	for _, part := range append(parts, standing(c)) {
		blocks = append(blocks, sections(part)...)
	}
	if offered := buttons(tools, c, whole); c.Status == views.Pending && len(offered) > 0 {
		blocks = append(blocks, slack.NewActionBlock("choices", offered...))
	}
	return append(blocks, slack.NewContextBlock("", plain(c.ID+" · "+c.RunID)))
}

func standing(c views.Case) string {
	switch {
	case c.Status == views.Decided:
		return decided(*c.Decision)
	case c.Status == views.Expired:
		return "Expired at " + clock(cmp.Or(c.ClosesAt, c.ExpiresAt)) + ". It was not done."
	case c.Status == views.Withdrawn && c.Kind == run.AboutOutcome:
		return "No answer is needed: the tool has found out for itself."
	case c.Status == views.Withdrawn:
		return "Withdrawn, because the requester took it back, or its run was cancelled or has ended. It was not done."
	case c.Kind == run.AboutOutcome:
		return fmt.Sprintf("Anyone else with the role %q can answer. This does not expire.", c.ApproverRole)
	}
	line := fmt.Sprintf("Needs %d with the role %q. Expires at %s.", c.Approvers, c.ApproverRole, clock(cmp.Or(c.ClosesAt, c.ExpiresAt)))
	if len(c.ApprovedBy) > 0 {
		line += fmt.Sprintf(" Approved so far by %s.", names(c.ApprovedBy))
	}
	return line
}

func decided(d run.Decision) (line string) {
	by := fmt.Sprintf("%q at %s", d.By, clock(d.At))
	switch d.Choice {
	case run.Approve:
		line = fmt.Sprintf("Approved by %s at %s. It runs if nothing has changed since, and policy still allows it.", names(d.ApprovedBy), clock(d.At))
	case run.Reject:
		line = "Rejected by " + by + "."
	case run.Edit:
		edited := listing(d.Arguments, nil)
		if len(inert(edited)) > maxDetail/4 {
			edited = "\n(too long to show: interlock approvals show " + d.ApprovalID + ")"
		}
		line = "Edited by " + by + ". The action above will not run. This goes through policy instead:" + edited
	case run.Happened:
		line = "It happened, according to " + by + "."
	default:
		line = "It did not happen, according to " + by + "."
	}
	if d.Reason != "" {
		line += "\nReason:" + quoted(d.Reason)
	}
	return line
}

func buttons(tools contract.Catalog, c views.Case, whole bool) (offered []slack.BlockElement) {
	value := target{Tenant: c.Requester.Tenant, ID: c.ID, Digest: c.Digest}.String()
	offer := func(choice run.Choice, label string, style slack.Style, possible bool) {
		if possible {
			offered = append(offered, slack.NewButtonBlockElement(string(choice), value, plain(label)).WithStyle(style))
		}
	}
	action := c.Kind != run.AboutOutcome
	_, uneditable := newDraft(tools, c)
	offer(run.Approve, "Approve", slack.StylePrimary, action && whole)
	offer(run.Reject, "Reject", slack.StyleDanger, action)
	offer(run.Edit, "Edit", slack.StyleDefault, uneditable == nil)
	offer(run.Happened, "It happened", slack.StyleDefault, !action && whole)
	offer(run.DidNotHappen, "It did not", slack.StyleDefault, !action && whole)
	return offered
}
