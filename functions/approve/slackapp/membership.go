package slackapp

import (
	"context"
	"slices"

	"github.com/slack-go/slack"

	"interlock/shared/fault"
)

// admit refuses a request that is for another workspace, or from an outsider in a shared channel.
func (i interaction) admit(ctx context.Context) error {
	outsider := fault.New(fault.Usage, "wrong_workspace", "the request is from another workspace")
	home, organisation := i.User.TeamID, i.Team.EnterpriseID
	switch {
	case i.Team.ID != i.Settings.Workspace:
		return outsider
	case home == "", home == i.Settings.Workspace, home == organisation:
		return nil
	case organisation == "" && i.Enterprise.ID == "":
		return outsider
	}
	// On Enterprise Grid a member's home can be any of their workspaces, and the request does not say whose that is.
	member, err := i.api.GetUserInfoContext(ctx, i.User.ID)
	if err != nil {
		switch CodeOf(err) {
		case "user_not_found", "user_not_visible":
			return outsider
		case "missing_scope":
			return fault.New(fault.Infrastructure, "missing_scope", "on Enterprise Grid the app needs the scope users:read")
		default:
			return fault.New(fault.Infrastructure, "member_unknown", "Slack did not say whose member this is")
		}
	}
	if !belongs(member.Enterprise, organisation, i.Settings.Workspace) {
		return outsider
	}
	return nil
}

func belongs(member slack.EnterpriseUser, organisation, workspace string) bool {
	return (organisation != "" && member.EnterpriseID == organisation) || slices.Contains(member.Teams, workspace)
}
