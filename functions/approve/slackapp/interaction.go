package slackapp

import (
	"context"
	"encoding/json"

	"github.com/slack-go/slack"

	"interlock/internal/domain/edit"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/approvals"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// interaction is something that a member of the workspace did. The signature
// proves that much; only the settings say what they may do.
type interaction struct {
	*App
	*slack.InteractionCallback
	api *slack.Client
}

// handle ignores whatever is not about an approval.
func (i interaction) handle(ctx context.Context) (*slack.ViewSubmissionResponse, error) {
	if i.Type == slack.InteractionTypeViewSubmission && i.View.State != nil {
		if about, ours := parseTarget(i.View.PrivateMetadata); ours {
			return i.submit(ctx, about, run.Choice(i.View.CallbackID), i.View.State.Values)
		}
	}
	if clicks := i.ActionCallback.BlockActions; i.Type == slack.InteractionTypeBlockActions && len(clicks) == 1 {
		if about, ours := parseTarget(clicks[0].Value); ours {
			return nil, i.explain(ctx, about, i.click(ctx, about, run.Choice(clicks[0].ActionID)))
		}
	}
	return nil, nil
}

func parseTarget(text string) (about target, ours bool) {
	ours = json.Unmarshal([]byte(text), &about) == nil && about.ID != ""
	return about, ours
}

func (i interaction) caller(about target) (actor.Actor, error) {
	caller, listed := i.Settings.users[membership{i.User.ID, about.Tenant}]
	if !listed {
		return caller, fault.New(fault.Usage, fault.CodeNotAnApprover, "you are not listed as an approver for this tenant")
	}
	return caller, nil
}

func (i interaction) click(ctx context.Context, about target, choice run.Choice) error {
	caller, err := i.caller(about)
	if err != nil {
		return err
	}
	if choice != run.Reject && choice != run.Edit {
		_, err := i.Decide(ctx, caller, about.ID, views.Ballot{Choice: choice, Digest: about.Digest})
		return err
	}
	c, err := i.open(ctx, caller, about)
	if err != nil {
		return err
	}
	view := rejectionForm(about)
	if choice == run.Edit {
		d, err := newDraft(i.Tools, c)
		if err != nil {
			return err
		}
		if about.Digest != c.Digest && len(c.LaterMessages) > 0 {
			return fault.New(fault.Conflict, fault.CodeDigestMismatch, "the card is outdated")
		}
		view = *d.view(about, "Nothing is sent until you have seen a preview.")
	}
	_, err = i.api.OpenViewContext(ctx, i.TriggerID, view)
	return err
}

// open returns a case that the caller can decide now.
func (i interaction) open(ctx context.Context, caller actor.Actor, about target) (views.Case, error) {
	c, err := i.Case(ctx, caller.Tenant, about.ID)
	if err != nil {
		return c, err
	}
	return c, approvals.OpenTo(c, caller)
}

// explain tells the clicker why they were refused. A fault of ours is returned, so that Slack shows the click as failed.
func (i interaction) explain(ctx context.Context, about target, err error) error {
	if !isRefusal(err) {
		return err
	}
	cause := fault.From(err)
	i.Log.Warn("click refused", "code", cause.Code)
	brief := "That did not count: " + cause.Message + "."
	text := brief
	if cause.Code == fault.CodeDigestMismatch { // Only someone who may decide the case gets that far.
		if c, err := i.Case(ctx, about.Tenant, about.ID); err == nil && len(c.LaterMessages) > 0 {
			text = outdated(c)
		}
	}
	message := slack.MsgOptionCompose(slack.MsgOptionText(brief, true), slack.MsgOptionBlocks(sections(text)...))
	if _, err := i.api.PostEphemeralContext(ctx, i.Channel.ID, i.User.ID, message); err != nil {
		i.Log.Warn("refusal not shown", "cause", CodeOf(err))
	}
	return nil
}

// submit keeps the form open, with the cause, if it is refused.
func (i interaction) submit(ctx context.Context, about target, choice run.Choice, values entered) (next *slack.ViewSubmissionResponse, _ error) {
	caller, err := i.caller(about)
	switch {
	case err != nil:
	case choice == run.Edit:
		next, err = i.edit(ctx, caller, about, values)
	default:
		_, err = i.Decide(ctx, caller, about.ID, views.Ballot{Choice: choice, Digest: about.Digest, Reason: values.in(reasonBlock)})
	}
	if isRefusal(err) {
		return complaints(edit.Mistakes{edit.Whole: fault.From(err).Message}), nil
	}
	return next, err
}

// edit sends only arguments that the form has previewed, and otherwise returns what the form is to show next.
func (i interaction) edit(ctx context.Context, caller actor.Actor, about target, values entered) (*slack.ViewSubmissionResponse, error) {
	c, err := i.open(ctx, caller, about)
	if err != nil {
		return nil, err
	}
	d, err := newDraft(i.Tools, c)
	if err != nil {
		return nil, err
	}
	d.fill(values)
	if about.Digest != c.Digest && len(c.LaterMessages) > 0 {
		about.Digest, about.Previewed = c.Digest, ""
		return slack.NewUpdateViewSubmissionResponse(d.view(about, outdated(c))), nil
	}
	proposal, mistakes := d.Read(d.typed)
	switch {
	case len(mistakes) > 0:
		return complaints(mistakes), nil
	case !fits(preview(proposal)):
		return nil, fault.New(fault.Validation, fault.CodeTooLarge, "the edit is too long to preview here; make it in the console")
	case about.Previewed != proposal.Digest():
		about.Previewed = proposal.Digest()
		return slack.NewUpdateViewSubmissionResponse(d.view(about, preview(proposal))), nil
	}
	_, err = i.Decide(ctx, caller, about.ID, views.Ballot{Choice: run.Edit, Digest: about.Digest, Reason: d.reason, Arguments: proposal.Arguments})
	return nil, err
}

func isRefusal(err error) bool {
	return err != nil && fault.From(err).Category != fault.Infrastructure && fault.From(err).Category != fault.Internal
}
