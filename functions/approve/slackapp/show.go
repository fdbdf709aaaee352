package slackapp

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"interlock/internal/domain/views"
)

const (
	showTimeout = 15 * time.Second
	// maxFailures applies only to a closed approval. An open one is tried for as long as it is open.
	maxFailures = 20
)

// Show posts or updates a case's card. If Slack fails, it counts that and says when to try again.
func (a *App) Show(ctx context.Context, c views.Case) (retryIn time.Duration, err error) {
	channel := a.Settings.Channels[c.Requester.Tenant]
	state := views.Card{Channel: channel}
	if c.Card != nil {
		state = *c.Card
	} else if channel == "" || c.Status != views.Pending {
		return 0, nil
	} else if err := a.Cards.Save(ctx, c.ID, state); err != nil { // So that a crash after posting leaves a trace.
		return 0, err
	}
	if state.Shown == c.Version() {
		return 0, nil
	}

	failure := a.deliver(ctx, c, &state)
	if failure == nil {
		state.Shown = c.Version()
		return 0, a.Cards.Save(ctx, c.ID, state)
	}
	state.Failures, state.LastError = state.Failures+1, CodeOf(failure)
	a.Log.Error("card not shown", "run_id", c.RunID, "approval_id", c.ID, "cause", state.LastError, "failures", state.Failures)
	if c.Status == views.Pending || state.Failures < maxFailures {
		retryIn = min(time.Second<<min(state.Failures, 12), 30*time.Minute)
		if limited, ok := errors.AsType[*slack.RateLimitedError](failure); ok {
			retryIn = max(retryIn, limited.RetryAfter)
		}
	}
	return retryIn, a.Cards.Save(ctx, c.ID, state)
}

func (a *App) deliver(ctx context.Context, c views.Case, state *views.Card) error {
	ctx, cancel := context.WithTimeout(ctx, showTimeout)
	defer cancel()
	credentials, err := a.Credentials(ctx)
	if err != nil {
		return err
	}
	api := credentials.Client(a.URL)
	if state.TS == "" && c.Card != nil {
		state.TS, err = find(ctx, api, c, state.Channel)
		if err != nil {
			return err
		}
	}
	message := slack.MsgOptionCompose(slack.MsgOptionText(title(c), true), slack.MsgOptionBlocks(render(a.Tools, c)...))
	if state.TS != "" {
		if _, _, _, err := api.UpdateMessageContext(ctx, state.Channel, state.TS, message); err == nil || CodeOf(err) != "message_not_found" {
			return err
		}
		state.TS = "" // Someone deleted it.
	}
	if channel := a.Settings.Channels[c.Requester.Tenant]; c.Status == views.Pending && channel != "" {
		state.Channel = channel
		_, state.TS, err = api.PostMessageContext(ctx, channel, message, slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
	}
	return err
}

// find looks for a card that an earlier attempt may have posted, since Slack has no idempotency
// keys. If Slack refuses to say, it reports none: a second card does less harm than none at all.
func find(ctx context.Context, api *slack.Client, c views.Case, channel string) (ts string, err error) {
	query := &slack.GetConversationHistoryParameters{ChannelID: channel, Limit: 200, Oldest: strconv.FormatInt(c.CreatedAt.Add(-time.Minute).Unix(), 10)}
	for {
		page, err := api.GetConversationHistoryContext(ctx, query)
		if _, refused := errors.AsType[slack.SlackErrorResponse](err); refused {
			return "", nil
		} else if err != nil {
			return "", err
		}
		for _, message := range page.Messages {
			if slices.ContainsFunc(message.Blocks.BlockSet, func(block slack.Block) bool { return block.ID() == c.ID }) {
				return message.Timestamp, nil
			}
		}
		query.Cursor = page.ResponseMetaData.NextCursor
		if query.Cursor == "" {
			return "", nil
		}
	}
}
