// Package email is the send_email tool.
package email

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sesv2"

	"interlock/shared/awsclient"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

type input struct {
	To        string `json:"to" pattern:"^[A-Za-z0-9._+'-]{1,64}@[A-Za-z0-9.-]{1,189}$" normalize:"lower" jsonschema:"One address, with no name."`
	Reference string `json:"reference" pattern:"^[A-Za-z0-9_.:-]{1,100}$" normalize:"lower" jsonschema:"The ID of the order, case or ticket that the email is about."`
	Subject   string `json:"subject" min:"1" max:"200" normalize:"trim" jsonschema:"One line."`
	Body      string `json:"body" min:"1" max:"8000" jsonschema:"Plain text. HTML would be shown as it is written."`
}

type output struct {
	MessageID string `json:"message_id"`
}

// Tools sends plain-text email through SES.
func Tools(env tool.Env) []tool.Tool {
	m := mailer{env: env, ses: sesv2.NewFromConfig(awsclient.Once(env.AWS))}
	return []tool.Tool{tool.New(tool.Spec[input, output]{
		Name: "send_email", Version: 1, Owner: "messaging", Risk: contract.Irreversible, System: "Amazon SES",
		Purpose: "Sends one plain-text email to one allowed recipient. This cannot be undone.",
		Guidance: contract.Guidance{
			Choosing: "Say everything in one email: a recipient gets one a day about each reference, however it is worded.",
			Reading:  "A message ID means accepted for delivery, not delivered. ALREADY_APPLIED means that an earlier email was sent, and this text was not.",
		},
		Access: contract.Access{
			Roles: []string{contract.Anyone}, Tenancy: contract.ByCaller, ActsAs: contract.AsService,
			Resources: "The addresses and domains that EMAIL_RECIPIENTS lists for the caller's tenant. The sender is always EMAIL_FROM.",
		},
		Data: tool.Data{
			Classification: contract.Personal, Redacted: []string{"to", "subject", "body"}, Retention: 90 * 24 * time.Hour,
			Residency: "The stack's region, and then the recipient's mail server.", Network: []string{"Amazon SES in the stack's region"},
		},
		ModelText: []string{"subject", "body"},
		Forbidden: []string{"from", "reply_to", "cc", "bcc", "headers", "html", "attachments"},
		Timeout:   8 * time.Second,
		// With no downstream key, no settle time and no Reconcile, a lost answer can only go to a person.
		Effect: &tool.Effect{
			KeyFields: []string{"to", "reference"}, Window: 24 * time.Hour, ResourceField: "to",
			LookUp:  "In the events of the SES configuration set, find a Send whose tag interlock_effect is the key. Finding none proves nothing.",
			Undo:    contract.Undo{By: contract.Never, Note: "An email cannot be recalled."},
			Receipt: contract.Receipt{ID: "message_id"},
		},
		Facts: facts{},
		Preconditions: map[string]string{
			"recipient_not_allowed": "The recipient is on the tenant's allow-list.",
			"not_plain_text":        "The subject is one line with no encoded word, and neither it nor the body has a control character.",
		},
		Prepare: m.prepare, Execute: m.send,
	})}
}
