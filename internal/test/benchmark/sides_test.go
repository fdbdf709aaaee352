//go:build bench

package benchmark

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/internal/aws/dynamo"
	"interlock/internal/domain/run"
	"interlock/internal/local/process"
	"interlock/internal/state/compressed"
	"interlock/internal/state/journal"
	"interlock/internal/test/benchmark/shop"
	"interlock/internal/test/clone"
	"interlock/internal/test/rig"
	"interlock/internal/test/stack"
	"interlock/internal/test/testkit"
	"interlock/shared/tool"
)

const (
	modelID        = "global.anthropic.claude-sonnet-4-6"
	prompt         = "You look items up, and charge for them."
	functionPrefix = "bench-"
	releaseBuild   = "CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -tags lambda.norpc"
	// firstRequests is how many turn makes to its tables before it first calls the model.
	firstRequests = 16
)

// side is one way to do the task, as a function behind the Lambda Runtime API.
type side struct {
	name string
	process.Config
	// payload starts a request, or resumes it.
	payload func(run.Request) string
	// ended is needed only of a side whose invocation can return before its work is done.
	ended func(run.Request) bool
}

func newRequest(agent string) run.Request {
	r := rig.Request(strings.ToLower(rand.Text()))
	r.Agent = agent
	return r
}

// sides returns the floor first, and the rivals only if they are installed.
func sides(t *testing.T, s *stage) []side {
	checkout := clone.New(t)
	env := testkit.Env("AWS_ENDPOINT_URL="+s.url, "MODEL="+modelID, "PROMPT="+prompt, "STATE="+t.TempDir(), "LANGSMITH_TRACING=false")
	node, err := exec.LookPath("node")
	testkit.Must(t, err)
	plain := func(name, path string, args ...string) side {
		return side{name: name, Config: process.Config{Path: path, Args: args, Env: env, Output: &rig.Logs{}, Concurrency: 1},
			payload: func(r run.Request) string { return testkit.Encode(t, r) }, ended: func(run.Request) bool { return true }}
	}
	typescript := func(name string) side {
		return plain(name+", TypeScript", node, filepath.Join(os.Getenv("RIVALS"), "dist", strings.ToLower(name)+".cjs"))
	}
	python := func(name string) side {
		return plain(name+", Python", os.Getenv("PYTHON_AGENTS"), checkout.Path("internal/test/benchmark/pyrivals/on_"+strings.ToLower(name)+".py"))
	}
	checkout.Run(releaseBuild+" -o build/floor ./internal/test/benchmark/floor", 0)
	floor := plain("Floor", checkout.Path("build/floor"))
	bare := plain("The floor, with Interlock's requests", floor.Path)
	bare.Env = append([]string{fmt.Sprint("REQUESTS=", firstRequests)}, env...)
	ours := interlock(t, s, checkout, plain("Interlock", checkout.Path("build/turn")))
	if os.Getenv("RIVALS") == "" {
		return []side{floor, bare, ours}
	}
	return []side{floor, bare, ours, python("Strands"), python("LangGraph"), typescript("Strands"), typescript("LangGraph")}
}

// interlock builds turn as it ships, with one more agent and its two tools, and deploys it as the template does.
func interlock(t *testing.T, s *stage, checkout clone.Clone, turn side) side {
	aws, template := testkit.AWS(s.url), stack.Load(t, checkout.Path("template.yaml"))
	db := dynamodb.NewFromConfig(aws)
	for _, name := range []string{"RunsTable", "DecisionsTable", "CardsTable", "DraftsTable", "RefundLedgerTable"} {
		input := stack.Properties[dynamodb.CreateTableInput](t, template, name)
		input.TableName = &name
		_, err := db.CreateTable(t.Context(), &input)
		testkit.Must(t, err)
	}
	queue, err := sqs.NewFromConfig(aws).CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: new("q.fifo"), Attributes: map[string]string{"FifoQueue": "true"}})
	_, busErr := eventbridge.NewFromConfig(aws).CreateEventBus(t.Context(), &eventbridge.CreateEventBusInput{Name: new("bench")})
	testkit.Must(t, cmp.Or(err, busErr))

	checkout.Run(releaseBuild+" -o build/tool ./internal/test/benchmark/tool", 0)
	s.functions = map[string]*process.Function{}
	for name, one := range shop.Tools("") {
		published, err := tool.Publish(one)
		testkit.Must(t, err)
		checkout.Write("functions/"+name+"/contract.json", string(published))
		env := append([]string{"FUNCTION=" + name, "LEDGER_TABLE=RefundLedgerTable", "DECISIONS_TABLE=DecisionsTable"}, turn.Env...)
		s.functions[name] = process.New(process.Config{Path: checkout.Path("build/tool"), Env: env, Output: turn.Output, Concurrency: 1})
		t.Cleanup(func() { s.functions[name].Kill() })
	}
	checkout.Write("agents/bench/agent.yaml", "model: "+modelID+"\nprompt_version: 1\ntools: [look_up, charge]\nbounds: {steps: 1000}\n")
	checkout.Write("agents/bench/policy.cedar", "permit (principal, action, resource);")
	checkout.Write("agents/bench/prompt.md", prompt)
	checkout.Write("agents/principals.yaml", `principals: [{id: AROAHELPDESK1, acts_for: {tenants: ["*"], roles: [customer]}}]`)
	checkout.Run(releaseBuild+" -o build/turn ./functions/turn", 0)

	turn.Env = append([]string{"RUNS_TABLE=RunsTable", "DECISIONS_TABLE=DecisionsTable", "CARDS_TABLE=CardsTable", "DRAFTS_TABLE=DraftsTable", "QUEUE_URL=" + *queue.QueueUrl,
		"DEAD_LETTER_QUEUE_URL=" + *queue.QueueUrl, "STATE_MACHINE_ARN=arn:aws:states:us-east-1:000000000000:stateMachine:none",
		"TOOL_FUNCTION_PREFIX=" + functionPrefix, "EVENT_BUS=bench", "TRACE_SERVICE=bench", "METRICS_NAMESPACE=bench"}, turn.Env...)
	turn.payload = func(r run.Request) string {
		message := events.SQSMessage{MessageId: "m", Body: testkit.Encode(t, r), Attributes: map[string]string{"SenderId": "AROAHELPDESK1"}}
		return testkit.Encode(t, events.SQSEvent{Records: []events.SQSMessage{message}})
	}
	turn.ended = func(r run.Request) bool {
		head, err := journal.New(compressed.New(dynamo.New(db, "RunsTable"))).Head(t.Context(), r.RunID())
		testkit.Must(t, err)
		return head.Status == run.Done
	}
	return turn
}
