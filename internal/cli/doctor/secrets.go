package doctor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/smithy-go"

	"interlock/functions/approve/slackapp"
)

// checkEnvironment is for a local runtime with --no-sandbox.
func (e *exam) checkEnvironment(ctx context.Context) {
	for _, name := range slices.Sorted(maps.Keys(e.Tools)) {
		if secrets := e.Tools[name].Data.Secrets; len(secrets) > 0 && !e.Tools[name].IsCompensation() {
			e.check(ctx, "secret of "+name, func(context.Context) Finding {
				if i := slices.IndexFunc(secrets, func(s string) bool { return e.Getenv(s) != "" }); i >= 0 {
					return fine("%s is set", secrets[i])
				}
				return off("it is not set, so the tool works only in its sandbox", "Set "+strings.Join(secrets, " or ")+" to use --no-sandbox.")
			})
		}
	}
	e.check(ctx, "Slack", func(ctx context.Context) Finding {
		credentials := slackapp.Credentials{BotToken: e.Getenv("SLACK_BOT_TOKEN"), SigningSecret: e.Getenv("SLACK_SIGNING_SECRET")}
		if e.Slack != nil && (credentials.BotToken == "" || credentials.SigningSecret == "") {
			return failed(errors.New("there is a slack.yaml, but not both secrets"), "Set SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET.")
		}
		return e.slack(ctx, credentials)
	})
}

func (e *exam) slack(ctx context.Context, credentials slackapp.Credentials) Finding {
	if credentials.BotToken == "" {
		return off("approvals go to the API, the command line and the console", "For cards in Slack, follow docs/slack.md.")
	}
	if e.Slack == nil {
		return failed(errors.New("there is a Slack secret, but no slack.yaml"), "Add agents/slack.yaml, as docs/slack.md shows, or run this in the checkout that has it.")
	}
	if err := checkSlackApp(ctx, credentials.Client(e.Getenv("SLACK_API_BASE")), e.Slack); err != nil {
		return failed(err, "Then run this again; docs/slack.md has each step.")
	}
	return fine("the app is in its workspace, and in every channel")
}

// checkSecrets goes by the parameters, so that it covers added tools. It reads no tool's secret.
func (e *exam) checkSecrets(ctx context.Context) {
	vault := secretsmanager.NewFromConfig(e.aws)
	for _, name := range slices.Sorted(maps.Keys(e.stack.Parameters)) {
		arn := e.stack.Parameters[name]
		if strings.Contains(arn, ":secretsmanager:") || strings.HasSuffix(name, "KeyArn") || strings.HasSuffix(name, "TokenArn") {
			e.check(ctx, "secret "+name, func(ctx context.Context) Finding { return stored(ctx, vault, name, arn) })
		}
	}
	e.check(ctx, "Slack", func(ctx context.Context) Finding {
		arn := e.stack.Parameters["SlackSecretArn"]
		if arn == "" {
			return e.slack(ctx, slackapp.Credentials{})
		}
		value, err := vault.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &arn})
		if err != nil {
			return unchecked(err, "secretsmanager:GetSecretValue", "Mend SlackSecretArn first.")
		}
		credentials, err := slackapp.ParseCredentials(aws.ToString(value.SecretString))
		if err != nil {
			return failed(err, "Store both with aws secretsmanager put-secret-value.")
		}
		return e.slack(ctx, credentials)
	})
}

func stored(ctx context.Context, vault *secretsmanager.Client, parameter, arn string) Finding {
	if arn == "" {
		return off("it is not set, so its tool refuses every call", "Deploy with "+parameter+" set to a secret's ARN.")
	}
	switch secret, err := vault.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &arn}); {
	case err != nil:
		return unchecked(err, "secretsmanager:DescribeSecret", "Create the secret in the stack's region, and deploy with its ARN.")
	case aws.ToString(secret.ARN) != arn:
		return failed(errors.New("the ARN is not whole, so no policy matches it"), "Deploy with "+parameter+"="+aws.ToString(secret.ARN))
	case secret.DeletedDate != nil:
		return failed(errors.New("it is marked for deletion"), "aws secretsmanager restore-secret --secret-id "+arn)
	case len(secret.VersionIdsToStages) == 0:
		return failed(errors.New("it has no value"), "aws secretsmanager put-secret-value --secret-id "+arn+" --secret-string file://…")
	case aws.ToString(secret.KmsKeyId) != "":
		return fine("it has a value, under the key %s, whose policy must let IAM grant kms:Decrypt, as the default one does", *secret.KmsKeyId)
	default:
		return fine("it has a value")
	}
}

// unchecked tells a check that the user may not make from one that failed.
func unchecked(err error, action, mend string) Finding {
	if refused, ok := errors.AsType[smithy.APIError](err); ok && strings.HasPrefix(refused.ErrorCode(), "AccessDenied") {
		return off("you may not check it", "Run this as someone who has "+action+".")
	}
	return failed(err, mend)
}
