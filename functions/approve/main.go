// Command approve is the Lambda function that shows approvals to people, and takes their answers from Slack.
package main

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/approve/notifier"
	"interlock/functions/approve/slackapp"
	"interlock/internal/aws/awsdesk"
	"interlock/internal/aws/boot"
	"interlock/internal/aws/secret"
	"interlock/internal/state/desk"
	"interlock/shared/contract"
)

func main() { boot.Lambda(wire, "RUNS_TABLE", "DECISIONS_TABLE", "CARDS_TABLE", "QUEUE_URL") }

func wire(cfg aws.Config, log *slog.Logger) (boot.Handler[notifier.Event, notifier.Response], error) {
	tools, err := contract.Load(functions.Contracts)
	if err != nil {
		return nil, err
	}
	approvals, err := awsdesk.New(cfg, os.Getenv, tools, log)
	if err != nil {
		return nil, err
	}
	n := notifier.Notifier{Desk: approvals}
	if arn := os.Getenv("SLACK_SECRET_ARN"); arn != "" {
		n.Slack, err = wireSlack(cfg, arn, n.Desk)
	}
	return n.Handle, err
}

func wireSlack(cfg aws.Config, arn string, d desk.Desk) (*slackapp.App, error) {
	settings, err := slackapp.Load(agents.Files)
	if err != nil {
		return nil, err
	}
	if settings == nil {
		return nil, errors.New("SlackSecretArn is set, but this build has no agents/slack.yaml")
	}
	stored, err := secret.Cached(secretsmanager.NewFromConfig(cfg))
	return &slackapp.App{Desk: d, Settings: settings, URL: os.Getenv("SLACK_API_BASE"), Credentials: func(ctx context.Context) (slackapp.Credentials, error) {
		text, err := stored(ctx, arn)
		if err != nil {
			return slackapp.Credentials{}, err
		}
		return slackapp.ParseCredentials(text)
	}}, err
}
