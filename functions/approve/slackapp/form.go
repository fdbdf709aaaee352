package slackapp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"interlock/internal/domain/edit"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/approvals"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

const (
	reasonBlock = "reason"
	inputAction = "value"
	// Slack's limits, less the form's other blocks.
	maxInputBytes = 3000
	maxInputs     = 90
)

func argumentBlock(i int) string { return fmt.Sprintf("argument-%d", i) }

// entered is what was typed in each of a form's blocks.
type entered map[string]map[string]slack.BlockAction

func (e entered) in(block string) string { return e[block][inputAction].Value }

func modal(choice run.Choice, about target, title, submit string, blocks []slack.Block) slack.ModalViewRequest {
	return slack.ModalViewRequest{
		Type: slack.VTModal, CallbackID: string(choice), PrivateMetadata: about.String(),
		Title: plain(title), Submit: plain(submit), Close: plain("Cancel"), Blocks: slack.Blocks{BlockSet: blocks},
	}
}

func input(id, label, initial string, maxLength int, multiline bool) *slack.InputBlock {
	box := slack.NewPlainTextInputBlockElement(nil, inputAction)
	box.InitialValue, box.MaxLength = initial, maxLength
	box.Multiline = multiline || len(initial) > 80 || strings.Contains(initial, "\n")
	return slack.NewInputBlock(id, plain(label), nil, box)
}

func reasonInput(initial string) *slack.InputBlock {
	return input(reasonBlock, "Reason, which the requester will see", initial, approvals.MaxReason, true)
}

func rejectionForm(about target) slack.ModalViewRequest {
	return modal(run.Reject, about, "Reject this action", "Reject", []slack.Block{reasonInput("")})
}

// draft is an edit as it stands in its form. The form keeps its boxes when it shows a
// preview, since Slack has no other room for what was typed.
type draft struct {
	edit.Form
	typed  []string
	reason string
}

func newDraft(tools contract.Catalog, c views.Case) (draft, error) {
	form, err := edit.New(tools, c.Approval)
	if err != nil {
		return draft{}, fault.New(fault.Validation, "not_editable", "%v", err)
	}
	tooLong := func(f edit.Field) bool { return len(f.Initial) > maxInputBytes || f.Label == "" || len(f.Label) > 200 }
	if !fits(situation(c)...) || len(form.Fields) > maxInputs || slices.ContainsFunc(form.Fields, tooLong) {
		return draft{}, fault.New(fault.Validation, "not_editable", "this is too long to edit here. %s", elsewhere(c))
	}
	d := draft{Form: form}
	for _, f := range form.Fields {
		d.typed = append(d.typed, f.Initial)
	}
	return d, nil
}

func (d *draft) fill(values entered) {
	d.reason = values.in(reasonBlock)
	for i := range d.typed {
		d.typed[i] = values.in(argumentBlock(i))
	}
}

// view is the form under some text. Its button sends the edit only if about says what was previewed.
func (d draft) view(about target, text string) *slack.ModalViewRequest {
	title, submit, previewed := "Edit this action", "Preview", about.Previewed != ""
	if previewed {
		title, submit = "Check your edit", "Send this edit"
	}
	blocks := sections(text)
	for i, f := range d.Fields {
		// Enter in a box of one line submits the form.
		box := input(argumentBlock(i), f.Label, d.typed[i], maxInputBytes, previewed).WithOptional(true)
		if f.Hint != "" {
			box.Hint = plain(f.Hint)
		}
		blocks = append(blocks, box)
	}
	return new(modal(run.Edit, about, title, submit, append(blocks, reasonInput(d.reason).WithOptional(true))))
}

func preview(p edit.Proposal) string {
	lines := []string{"Nothing has been sent yet. This is your edit:"}
	for _, c := range p.Changes {
		lines = append(lines, fmt.Sprintf("• %s\n   before: %s\n   after: %s", c.Label, c.Before, c.After))
	}
	lines = append(lines, "Sending it rejects the call and proposes yours. If policy allows yours it runs at once; if it needs approval, someone else must give it.",
		"If you change a box below, you get a new preview first.")
	return strings.Join(lines, "\n")
}

// complaints keeps a form open, with each mistake under its box.
func complaints(mistakes edit.Mistakes) *slack.ViewSubmissionResponse {
	byBlock := map[string]string{}
	for i, mistake := range mistakes {
		block := argumentBlock(i)
		if i == edit.Whole {
			block = reasonBlock
		}
		byBlock[block] = inert(mistake)
	}
	return slack.NewErrorsViewSubmissionResponse(byBlock)
}
