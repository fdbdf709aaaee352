package slackapi

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
)

// Settings is a slack.yaml for the sandbox's tenant. U0CUSTOMER is its customer, who has the role too.
const Settings = `workspace: T0TEST
channels: {shop: C0SHOP, other: C0OTHER}
users:
  - {slack: U0ONE, actor: approver-1, tenant: shop, roles: [approver]}
  - {slack: U0ONEAGAIN, actor: approver-1, tenant: shop, roles: [approver]}
  - {slack: U0TWO, actor: approver-2, tenant: shop, roles: [approver]}
  - {slack: U0CUSTOMER, actor: customer-1, tenant: shop, roles: [approver]}
  - {slack: U0VIEWER, actor: viewer-1, tenant: shop, roles: [viewer]}
  - {slack: U0OTHER, actor: approver-1, tenant: other, roles: [approver]}
`

func payload(kind, member, rest string) string {
	return fmt.Sprintf(`{"type":%q,"team":{"id":%q},"user":{"id":%q,"team_id":%[2]q},"trigger_id":"1.2.3",%[4]s}`, kind, Workspace, member, rest)
}

func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value) // Strings always encode.
	return encoded
}

// Click is the payload of a member pressing one of a message's buttons.
func (m Message) Click(member, action string) string {
	return payload("block_actions", member, fmt.Sprintf(`"channel":{"id":%q},"actions":[{"type":"button","block_id":"choices","action_id":%q,"value":%s}]`,
		m.Channel, action, encode(m.Buttons()[action])))
}

// Submit is the payload of a member submitting a form, having typed in the inputs with these labels or block IDs.
func (m Message) Submit(member string, typed map[string]string) string {
	values := map[string]map[string]map[string]string{}
	for _, b := range m.blocks() {
		if b.Type != "input" {
			continue
		}
		value := b.Element.Initial
		for _, name := range []string{b.ID, b.Label.Text} {
			if changed, ok := typed[name]; ok {
				value = changed
			}
		}
		values[b.ID] = map[string]map[string]string{b.Element.ActionID: {"type": "plain_text_input", "value": value}}
	}
	return payload("view_submission", member, fmt.Sprintf(`"view":{"callback_id":%q,"private_metadata":%s,"state":{"values":%s}}`,
		m.CallbackID, encode(m.Metadata), encode(values)))
}

// OnGrid is a payload as Enterprise Grid sends it, where a member's team_id can be any of their workspaces, or their organisation.
func OnGrid(payload, home string) string {
	return strings.NewReplacer(
		fmt.Sprintf(`"team":{"id":%q}`, Workspace), fmt.Sprintf(`"team":{"id":%q,"enterprise_id":%q},"enterprise":{"id":%[2]q}`, Workspace, Organisation),
		fmt.Sprintf(`"team_id":%q`, Workspace), fmt.Sprintf(`"team_id":%q`, home),
	).Replace(payload)
}

// Form is the body that carries a payload.
func Form(payload string) string { return "payload=" + url.QueryEscape(payload) }

// Event is a body as API Gateway delivers it, signed with a secret at a time.
func Event(body, secret string, at time.Time) events.APIGatewayV2HTTPRequest {
	stamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + stamp + ":" + body))
	event := events.APIGatewayV2HTTPRequest{
		Version: "2.0", RawPath: "/slack/interactions", Body: base64.StdEncoding.EncodeToString([]byte(body)), IsBase64Encoded: true,
		Headers: map[string]string{
			"content-type": "application/x-www-form-urlencoded", "x-slack-request-timestamp": stamp, "x-slack-signature": fmt.Sprintf("v0=%x", mac.Sum(nil)),
		},
	}
	event.RequestContext.HTTP.Method = "POST"
	return event
}
