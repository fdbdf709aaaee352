// Package slackapp shows approvals in Slack, and takes the answers that people give there.
package slackapp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/slack-go/slack"

	"interlock/internal/state/approvals"
	"interlock/shared/fault"
)

// App is one installation of the Slack app.
type App struct {
	approvals.Service
	Settings    *Settings
	Credentials func(context.Context) (Credentials, error)
	// URL is the base of Slack's Web API. Empty means Slack's own.
	URL string
}

// Credentials are the app's secrets.
type Credentials struct {
	BotToken      string `json:"bot_token"`
	SigningSecret string `json:"signing_secret"`
}

// ParseCredentials reads the stored secret. Its error quotes none of it.
func ParseCredentials(text string) (c Credentials, err error) {
	err = json.Unmarshal([]byte(text), &c)
	c.BotToken, c.SigningSecret = strings.TrimSpace(c.BotToken), strings.TrimSpace(c.SigningSecret)
	if err != nil || c.BotToken == "" || c.SigningSecret == "" {
		return Credentials{}, fault.New(fault.Internal, "invalid_secret", `the Slack secret must be JSON with "bot_token" and "signing_secret"`)
	}
	return c, nil
}

// Client calls the Web API at a base URL as the bot. An empty URL means Slack's own.
func (c Credentials) Client(url string) *slack.Client {
	if url == "" {
		return slack.New(c.BotToken)
	}
	return slack.New(c.BotToken, slack.OptionAPIURL(strings.TrimSuffix(url, "/")+"/"))
}

// CodeOf names a failure without quoting anything that was sent.
func CodeOf(err error) string {
	if refused, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		return refused.Err
	}
	if _, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return "rate_limited"
	}
	return fault.From(err).Code
}
