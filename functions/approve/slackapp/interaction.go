package slackapp

import (
	"context"
	"encoding/json"

	"github.com/slack-go/slack"

	"interlock/shared/actor"
	"interlock/shared/desk"
	"interlock/shared/fault"
	"interlock/shared/run"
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
			return nil, i.explain(ctx, i.click(ctx, about, run.Choice(clicks[0].ActionID)))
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
		return caller, fault.New(fault.Usage, "not_an_approver", "you are not listed as an approver for this tenant")
	}
	return caller, nil
}

func (i interaction) click(ctx context.Context, about target, choice run.Choice) error {
	caller, err := i.caller(about)
	if err != nil {
		return err
	}
	if choice != run.Reject && choice != run.Edit {
		_, err := i.Decide(ctx, caller, about.ID, desk.Ballot{Choice: choice, Digest: about.Digest})
		return err
	}
	c, err := i.Case(ctx, caller.Tenant, about.ID)
	if err == nil {
		err = c.OpenTo(caller)
	}
	if err == nil {
		_, err = i.api.OpenViewContext(ctx, i.TriggerID, form(c, about, choice))
	}
	return err
}

// explain tells the clicker why they were refused. A fault of ours is returned, so that Slack shows the click as failed.
func (i interaction) explain(ctx context.Context, err error) error {
	if !isRefusal(err) {
		return err
	}
	cause := fault.From(err)
	i.Log.Warn("click refused", "code", cause.Code)
	if _, err := i.api.PostEphemeralContext(ctx, i.Channel.ID, i.User.ID, slack.MsgOptionText("That did not count: "+cause.Message+".", true)); err != nil {
		i.Log.Warn("refusal not shown", "cause", codeOf(err))
	}
	return nil
}

// submit keeps the form open, with the cause, if it is refused.
func (i interaction) submit(ctx context.Context, about target, choice run.Choice, values entered) (*slack.ViewSubmissionResponse, error) {
	ballot := desk.Ballot{Choice: choice, Digest: about.Digest, Reason: values.in(reasonBlock)}
	caller, err := i.caller(about)
	if err == nil && choice == run.Edit {
		var c desk.Case
		var mistakes map[string]string
		c, err = i.Case(ctx, caller.Tenant, about.ID)
		if ballot.Arguments, mistakes = values.arguments(c.Arguments); len(mistakes) > 0 {
			return slack.NewErrorsViewSubmissionResponse(mistakes), nil
		}
	}
	if err == nil {
		_, err = i.Decide(ctx, caller, about.ID, ballot)
	}
	if isRefusal(err) {
		return slack.NewErrorsViewSubmissionResponse(map[string]string{reasonBlock: inert(fault.From(err).Message)}), nil
	}
	return nil, err
}

func isRefusal(err error) bool {
	return err != nil && fault.From(err).Category != fault.Infrastructure && fault.From(err).Category != fault.Internal
}
