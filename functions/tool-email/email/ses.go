package email

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sesv2"
	"github.com/aws/aws-sdk-go-v2/service/sesv2/types"

	"interlock/shared/awsclient"
	"interlock/shared/tool"
)

type mailer struct {
	env tool.Env
	ses *sesv2.Client
}

func (m mailer) settings(ctx context.Context, call tool.Call) (from string, allowed []string, err error) {
	from, fromErr := m.env.Require("EMAIL_FROM")
	allowed, err = m.env.ForTenant("EMAIL_RECIPIENTS", call.Actor.Tenant)
	err = cmp.Or(fromErr, err)
	if err == nil {
		err = awsclient.Ready(ctx, m.env.AWS)
	}
	return from, allowed, err
}

func (m mailer) prepare(ctx context.Context, call tool.Call, in input) (tool.Plan, error) {
	from, allowed, err := m.settings(ctx, call)
	return tool.Plan{
		Facts: facts{Domain: domainOf(in.To)}, Refusal: check(in, allowed),
		Preview: fmt.Sprintf("Send a plain-text email from %s to %s.", from, in.To),
	}, err
}

func (m mailer) send(ctx context.Context, call tool.Call, in input) (output, error) {
	from, allowed, err := m.settings(ctx, call)
	if err != nil {
		return output{}, err
	}
	if refusal := check(in, allowed); refusal != nil { // The list may have changed since the call was granted.
		return output{}, refusal
	}
	// SES builds the message from parts, so no text is ever put into a header here.
	text := func(data string) *types.Content { return &types.Content{Data: &data, Charset: new("UTF-8")} }
	request := &sesv2.SendEmailInput{
		FromEmailAddress: &from,
		Destination:      &types.Destination{ToAddresses: []string{in.To}},
		Content:          &types.EmailContent{Simple: &types.Message{Subject: text(in.Subject), Body: &types.Body{Text: text(in.Body)}}},
		EmailTags:        []types.MessageTag{{Name: new("interlock_effect"), Value: &call.IdempotencyKey}},
	}
	if set := m.env.Getenv("EMAIL_CONFIGURATION_SET"); set != "" {
		request.ConfigurationSetName = &set
	}
	sent, err := m.ses.SendEmail(ctx, request)
	if err != nil {
		return output{}, awsclient.Classify("SES", err)
	}
	return output{MessageID: aws.ToString(sent.MessageId)}, nil
}
