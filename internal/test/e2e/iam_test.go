//go:build e2e

package e2e

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/internal/test/testkit"
)

// probe asks whether a role, by its logical ID, may do something. Given is the request's condition keys, as name=value with spaces between.
type probe struct{ Role, Action, Resource, Given string }

const leadingKey = "dynamodb:LeadingKeys="

func arn(service, resource string) string {
	return "arn:aws:" + service + ":us-east-1:" + account + ":" + resource
}

func queueArn(url string) string { return arn("sqs", path.Base(url)) }

// needs returns what a call requires of its role, by AWS's service authorization reference.
func (d *deployment) needs(t *testing.T, c awsCall) (probes []probe) {
	type keyed struct {
		TableName, IndexName                 string
		Key, Item, ExpressionAttributeValues map[string]struct{ S string }
	}
	var body struct {
		keyed
		TransactItems                                                 []map[string]keyed
		Entries                                                       []struct{ EventBusName string }
		QueueURL, StateMachineArn, SecretID, FromEmailAddress, Select string
	}
	_ = json.Unmarshal(c.body, &body) // Some are not JSON.
	onTable := func(action string, k keyed) probe {
		table := arn("dynamodb", strings.TrimSuffix("table/"+k.TableName+"/index/"+k.IndexName, "/index/"))
		key := cmp.Or(k.Key["pk"].S, k.Item["pk"].S, k.ExpressionAttributeValues[":partition"].S, k.ExpressionAttributeValues[":shard"].S)
		return probe{Action: "dynamodb:" + action, Resource: table, Given: leadingKey + regexp.MustCompile(`#.*`).ReplaceAllString(key, "#any")}
	}
	one := func(action, resource string) []probe { return []probe{{Action: action, Resource: resource}} }
	switch segments := strings.Split(c.path, "/"); {
	case c.target == "TransactWriteItems":
		for _, item := range body.TransactItems {
			for action, k := range item {
				probes = append(probes, onTable(action+"Item", k))
			}
		}
		return probes
	case c.target == "ListTables":
		return one("dynamodb:ListTables", "*")
	case c.target == "Scan":
		return []probe{{Action: "dynamodb:Scan", Resource: arn("dynamodb", "table/"+body.TableName), Given: "dynamodb:Select=" + body.Select}}
	case c.service == "dynamodb":
		return []probe{onTable(c.target, body.keyed)}
	case c.service == "sqs":
		return one("sqs:"+c.target, queueArn(body.QueueURL))
	case c.service == "events":
		return one("events:"+c.target, arn("events", "event-bus/"+body.Entries[0].EventBusName))
	case c.service == "states":
		return one("states:"+c.target, cmp.Or(body.StateMachineArn, "*"))
	case c.service == "secretsmanager":
		return one("secretsmanager:"+c.target, body.SecretID)
	case c.service == "lambda" && path.Base(c.path) == "invocations":
		return one("lambda:InvokeFunction", arn("lambda", "function:"+segments[3]))
	case strings.HasPrefix(path.Base(c.path), "converse"):
		action := map[string]string{"converse": "bedrock:InvokeModel", "converse-stream": "bedrock:InvokeModelWithResponseStream"}[path.Base(c.path)]
		return append(one(action, arn("bedrock", "inference-profile/"+segments[2])),
			one(action, "arn:aws:bedrock:eu-west-1::foundation-model/"+strings.TrimPrefix(segments[2], "global."))...)
	case path.Base(c.path) == "retrieve":
		return one("bedrock:Retrieve", arn("bedrock", "knowledge-base/"+segments[2]))
	case c.path == "/v2/email/outbound-emails":
		return one("ses:SendEmail", arn("ses", "identity/"+body.FromEmailAddress))
	case c.service == "s3" && !strings.Contains(strings.Trim(c.path, "/"), "/"):
		return one("s3:ListBucket", "arn:aws:s3:::"+strings.Trim(c.path, "/"))
	case c.service == "s3":
		return one(map[string]string{"GET": "s3:GetObject", "HEAD": "s3:GetObject", "PUT": "s3:PutObject", "DELETE": "s3:DeleteObject"}[c.method], "arn:aws:s3:::"+c.path[1:])
	case c.service == "xray":
		return one("xray:PutSpans", "*")
	default:
		t.Fatalf("nothing says what %s %s %s needs", c.service, c.target, c.path)
		return nil
	}
}

// made is every call that a function was seen to make, and those that AWS makes in its name, which the emulator makes inside itself.
func (d *deployment) made(t *testing.T) (probes []probe) {
	roles, queue := map[string]string{}, queueArn(d.resources["Queue"])
	for id, name := range d.resources {
		if stem, isFunction := strings.CutSuffix(id, "Function"); isFunction {
			sum := sha256.Sum256([]byte(arn("lambda", "function:"+name) + ":arn:aws:iam::" + account + ":role/" + d.resources[stem+"Role"]))
			roles[fmt.Sprintf("ASIA%X", sum[:8])] = stem + "Role" // This is how the emulator makes a function's access key.
			probes = append(probes, probe{Role: stem + "Role", Action: "logs:PutLogEvents", Resource: arn("logs", "log-group:"+d.resources["LogGroup"]+":log-stream:s")})
		}
	}
	called := map[string]bool{}
	for _, c := range d.seen() {
		if role := roles[c.key]; role != "" { // The rest are other stacks'.
			for _, p := range d.needs(t, c) {
				p.Role, called[role] = role, true
				probes = append(probes, p)
			}
		}
	}
	if len(called) != len(roles) {
		t.Errorf("of the roles %v, only %v made any call", slices.Collect(maps.Values(roles)), called)
	}
	return append(probes,
		probe{"TurnRole", "sqs:ReceiveMessage", queue, ""}, probe{"TurnRole", "sqs:DeleteMessage", queue, ""}, probe{"TurnRole", "sqs:GetQueueAttributes", queue, ""},
		probe{"ApprovalStateMachineRole", "sqs:SendMessage", queue, ""},
		probe{"ApprovalStateMachineRole", "lambda:InvokeFunction", arn("lambda", "function:"+d.resources["ApproveFunction"]), ""},
		probe{"SweepRole", "dynamodb:DeleteItem", arn("dynamodb", "table/"+d.resources["DecisionsTable"]), leadingKey + "decision#any"})
}

// forbidden tries every role on everything that is not its own.
func (d *deployment) forbidden() (probes []probe) {
	writes := []string{"dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem", "dynamodb:BatchWriteItem", "dynamodb:PartiQLUpdate", "dynamodb:DeleteTable"}
	all := append([]string{"dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query", "dynamodb:Scan"}, writes...)
	table := func(id string) string { return arn("dynamodb", "table/"+d.resources[id]) }
	onlyFor := func(resource string, actions []string, owners ...string) {
		for role := range d.resources {
			if strings.HasSuffix(role, "Role") && !slices.Contains(owners, strings.TrimSuffix(role, "Role")) {
				for _, action := range actions {
					probes = append(probes, probe{role, action, resource, leadingKey + "decision#any"})
				}
			}
		}
	}
	for id, name := range d.resources {
		if tool, isLedger := strings.CutSuffix(id, "LedgerTable"); isLedger {
			onlyFor(table(id), all, "Tool"+tool)
		} else if strings.HasPrefix(id, "Tool") && strings.HasSuffix(id, "Function") {
			onlyFor(arn("lambda", "function:"+name), []string{"lambda:InvokeFunction"}, "Turn")
			onlyFor(arn("lambda", "function:"+name), []string{"lambda:UpdateFunctionCode"})
		}
	}
	for parameter, owner := range map[string]string{"StripeReadKeyArn": "ToolPayments", "StripeRefundKeyArn": "ToolRefund", "GitHubTokenArn": "ToolTicket", "SlackSecretArn": "Approve"} {
		onlyFor(d.stack.Parameters[parameter], []string{"secretsmanager:GetSecretValue"}, owner)
		onlyFor(d.stack.Parameters[parameter], []string{"secretsmanager:PutSecretValue"})
	}
	onlyFor(table("DecisionsTable"), writes, "Api", "Chat", "Approve", "Sweep")
	onlyFor(table("RunsTable"), writes, "Api", "Chat", "Turn")
	onlyFor(table("DraftsTable"), all, "Chat", "Turn")
	onlyFor("arn:aws:s3:::"+d.resources["AttachmentsBucket"]+"/run_any/file", []string{"s3:GetObject", "s3:PutObject", "s3:DeleteObject"}, "Api", "Chat", "Turn")
	onlyFor(table("CardsTable"), writes, "Approve")
	onlyFor(table("CardsTable"), all, "Approve", "Api", "Chat", "Turn")
	onlyFor(queueArn(d.resources["Queue"]), []string{"sqs:SendMessage"}, "Api", "Chat", "Approve", "Turn", "Sweep", "ApprovalStateMachine")
	onlyFor(arn("lambda", "function:"+d.resources["ApproveFunction"]), []string{"lambda:InvokeFunction"}, "ApprovalStateMachine")
	onlyFor(arn("lambda", "function:"+d.resources["ApiFunction"]), []string{"lambda:InvokeFunction"})
	onlyFor(arn("events", "event-bus/full"), []string{"events:PutEvents"}, "Turn")
	onlyFor(d.stack.Parameters["EmailIdentityArn"], []string{"ses:SendEmail"}, "ToolEmail")
	onlyFor("arn:aws:s3:::packets/any", []string{"s3:PutObject", "s3:DeleteObject"}, "ToolPublish")
	onlyFor("arn:aws:s3:::cases/any", []string{"s3:PutObject"})
	onlyFor("arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude-opus-5-5", []string{"bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"})
	onlyFor(arn("sqs", "someone-elses"), []string{"sqs:ReceiveMessage", "sqs:SendMessage"})
	onlyFor(arn("logs", "log-group:someone-elses:log-stream:s"), []string{"logs:PutLogEvents"})
	return append(probes, probe{"SweepRole", "dynamodb:PutItem", table("DecisionsTable"), leadingKey + "decision#any"},
		probe{"ChatRole", "dynamodb:PutItem", table("DecisionsTable"), leadingKey + "pauses"},
		probe{"SweepRole", "dynamodb:DeleteItem", table("DecisionsTable"), leadingKey + "pauses"}, probe{"SweepRole", "dynamodb:Query", table("RunsTable"), leadingKey + "run#any"})
}

// implied is what SES and Bedrock check beside a call, as the emulator does not, and the nearest requests that must be refused.
// KMS is left out, because the simulator ignores an encryption context.
func (d *deployment) implied() (allowed, denied []probe) {
	send := func(resource, from string) probe {
		return probe{"ToolEmailRole", "ses:SendEmail", arn("ses", resource), "ses:FromAddress=" + from}
	}
	guard := func(resource string) probe { return probe{"TurnRole", "bedrock:ApplyGuardrail", resource, ""} }
	allowed = []probe{
		send("identity/a-recipient@example.com", "cases@example.com"), send("configuration-set/the-default", "cases@example.com"),
		guard(arn("bedrock", "guardrail/ours")), guard("arn:aws:bedrock:us-west-2:" + account + ":guardrail-profile/us.guardrail.v1:0"),
	}
	denied = []probe{
		send("identity/director@example.com", "director@example.com"), guard(arn("bedrock", "guardrail/another")),
		{"ReleaseRole", "dynamodb:Scan", arn("dynamodb", "table/"+d.resources["RefundLedgerTable"]), "dynamodb:Select=ALL_ATTRIBUTES"},
	}
	return allowed, denied
}

// policies returns each role's, as the emulator made them from the transformed template.
func (d *deployment) policies(t *testing.T) map[string][]json.RawMessage {
	details := iam[struct {
		Roles []struct {
			RoleName string
			Inline   []string `xml:"RolePolicyList>member>PolicyDocument"`
			Attached []string `xml:"AttachedManagedPolicies>member>PolicyArn"`
		} `xml:"GetAccountAuthorizationDetailsResult>RoleDetailList>member"`
	}](d.ministack, "GetAccountAuthorizationDetails")
	policies := map[string][]json.RawMessage{}
	for id, name := range d.resources {
		for _, role := range details.Roles {
			if role.RoleName != name {
				continue
			}
			for _, attached := range role.Attached {
				role.Inline = append(role.Inline, iam[struct {
					Document string `xml:"GetPolicyVersionResult>PolicyVersion>Document"`
				}](d.ministack, "GetPolicyVersion", "VersionId=v1", "PolicyArn="+attached).Document)
			}
			for _, encoded := range role.Inline {
				document, err := url.PathUnescape(encoded)
				testkit.Must(t, err)
				policies[id] = append(policies[id], json.RawMessage(document))
			}
		}
	}
	return policies
}

// simulator gives iam-simulate each probe, and prints its verdicts. That library is AGPL, and is never shipped.
const simulator = `
const {policies, probes, account} = JSON.parse(require("fs").readFileSync(0));
const given = text => { const [name, value] = text.split("="); return [name, name.endsWith("Keys") ? [value] : value]; };
const ask = p => require("@cloud-copilot/iam-simulate").runSimulation({
  identityPolicies: policies[p.Role].map((policy, i) => ({name: "p" + i, policy})), serviceControlPolicies: [], resourceControlPolicies: [],
  request: {principal: "arn:aws:iam::" + account + ":role/" + p.Role, action: p.Action, resource: {resource: p.Resource, accountId: account},
    contextVariables: Object.fromEntries(p.Given.split(" ").filter(Boolean).map(given))},
}, {});
Promise.all(probes.map(ask)).then(all => console.log(JSON.stringify(all.map(r => r.overallResult ?? JSON.stringify(r.errors)))));`

func (d *deployment) simulate(t *testing.T) {
	policies := d.policies(t)
	allowed, denied := d.implied()
	for want, probes := range map[string][]probe{"Allowed": append(d.made(t), allowed...), "ImplicitlyDenied": append(d.forbidden(), denied...)} {
		slices.SortFunc(probes, func(a, b probe) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		probes = slices.Compact(probes)
		command := exec.CommandContext(t.Context(), "node", "-e", simulator)
		command.Stdin, command.Stderr = strings.NewReader(testkit.Encode(t, map[string]any{"policies": policies, "probes": probes, "account": account})), t.Output()
		out, err := command.Output()
		testkit.Must(t, err)
		verdicts := testkit.Decode[[]string](t, out)
		for i, p := range probes {
			if verdicts[i] != want {
				t.Errorf("%+v is %.300s, want %s", p, verdicts[i], want)
			}
		}
		t.Logf("%s: %d distinct requests", want, len(probes))
	}
	for _, role := range []string{"ToolPaymentsRole", "ToolArticlesRole"} {
		for _, action := range regexp.MustCompile(`"[\w-]+:[\w*]+"[^:]|"\*"|NotAction`).FindAllString(testkit.Encode(t, policies[role]), -1) {
			if !regexp.MustCompile(`^"(logs:(CreateLogStream|PutLogEvents)|\w+:(Get\w+|Describe\w+|Retrieve)|kms:Decrypt)".$`).MatchString(action) {
				t.Errorf("%s, a read tool's, has %s", role, action)
			}
		}
	}
}
