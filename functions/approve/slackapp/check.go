package slackapp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/slack-go/slack"
)

// Check tries the app's token, its workspace and each of its channels, and posts nothing. Its error says what to mend.
func (a *App) Check(ctx context.Context) error {
	credentials, err := a.Credentials(ctx)
	if err != nil {
		return err
	}
	api := a.client(credentials)
	bot, err := api.AuthTestContext(ctx)
	if err != nil {
		return fmt.Errorf("the bot token was not accepted (%s); copy it again from the app's OAuth & Permissions page", codeOf(err))
	}
	if bot.TeamID != a.Settings.workspace {
		return fmt.Errorf("the token is for the workspace %s, and slack.yaml names %s; change one of them", bot.TeamID, a.Settings.workspace)
	}
	var problems []error
	if bot.EnterpriseID != "" {
		if _, err := api.GetUserInfoContext(ctx, bot.UserID); err != nil {
			problems = append(problems, fmt.Errorf("on Enterprise Grid the app must look members up, and cannot (%s); give it the scope users:read, and install it again", codeOf(err)))
		}
	}
	for _, channel := range slices.Compact(slices.Sorted(maps.Values(a.Settings.channels))) {
		if _, err := api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{ChannelID: channel, Limit: 1}); err != nil {
			problems = append(problems, fmt.Errorf("the app cannot read %s (%s); invite it to that channel, and give it the manifest's scopes", channel, codeOf(err)))
		}
	}
	return errors.Join(problems...)
}
