package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/slack-go/slack"

	"interlock/functions/approve/slackapp"
)

// checkSlackApp tries the app's token, its workspace and each of its channels, and posts nothing. Its error says what to mend.
func checkSlackApp(ctx context.Context, api *slack.Client, settings *slackapp.Settings) error {
	bot, err := api.AuthTestContext(ctx)
	if err != nil {
		return fmt.Errorf("the bot token was not accepted (%s); copy it again from the app's OAuth & Permissions page", slackapp.CodeOf(err))
	}
	if bot.TeamID != settings.Workspace {
		return fmt.Errorf("the token is for the workspace %s, and slack.yaml names %s; change one of them", bot.TeamID, settings.Workspace)
	}
	var problems []error
	if bot.EnterpriseID != "" {
		if _, err := api.GetUserInfoContext(ctx, bot.UserID); err != nil {
			problems = append(problems, fmt.Errorf("on Enterprise Grid the app must look members up, and cannot (%s); give it the scope users:read, and install it again", slackapp.CodeOf(err)))
		}
	}
	for _, channel := range slices.Compact(slices.Sorted(maps.Values(settings.Channels))) {
		if _, err := api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{ChannelID: channel, Limit: 1}); err != nil {
			problems = append(problems, fmt.Errorf("the app cannot read %s (%s); invite it to that channel, and give it the manifest's scopes", channel, slackapp.CodeOf(err)))
		}
	}
	return errors.Join(problems...)
}
