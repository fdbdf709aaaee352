// Package approve is the function that shows approvals to people, and takes their answers from Slack.
package approve

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"interlock/functions/approve/notifier"
	"interlock/functions/approve/slackapp"
	"interlock/internal/aws/awsbackend"
	"interlock/internal/aws/boot"
	"interlock/internal/aws/secret"
	"interlock/internal/state/approvals"
)

// Main serves the state machine's steps and Slack's requests, for an app's agents folder and its tools' contracts.
func Main(agents, contracts fs.FS) {
	boot.Lambda(func(cfg aws.Config, log *slog.Logger) (boot.Handler[notifier.Event, notifier.Response], error) {
		stack, err := awsbackend.Open(cfg, os.Getenv, log, contracts)
		n := notifier.Notifier{Service: approvals.Service{Backend: stack}}
		if arn := os.Getenv("SLACK_SECRET_ARN"); arn != "" && err == nil {
			n.Slack, err = wireSlack(cfg, agents, arn, n.Service)
		}
		return n.Handle, err
	}, awsbackend.Required()...)
}

func wireSlack(cfg aws.Config, agents fs.FS, arn string, d approvals.Service) (*slackapp.App, error) {
	settings, err := slackapp.Load(agents)
	if err != nil {
		return nil, err
	}
	if settings == nil {
		return nil, errors.New("SlackSecretArn is set, but this build has no agents/slack.yaml")
	}
	stored, err := secret.Cached(secretsmanager.NewFromConfig(cfg))
	return &slackapp.App{Service: d, Settings: settings, URL: os.Getenv("SLACK_API_BASE"), Credentials: func(ctx context.Context) (slackapp.Credentials, error) {
		text, err := stored(ctx, arn)
		if err != nil {
			return slackapp.Credentials{}, err
		}
		return slackapp.ParseCredentials(text)
	}}, err
}
