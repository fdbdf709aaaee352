//go:build e2e

// Package e2e holds the tests that need other people's programs: two emulators of AWS, sam, an IAM simulator,
// stripe-mock, Chromium and the linters. Run them with `make e2e`.
package e2e

import (
	"bufio"
	"crypto/rand"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/internal/aws/dynamo"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/store"
	"interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/stack"
	"interlock/internal/test/storetest"
	"interlock/internal/test/testkit"
)

type emulator struct {
	url      string
	template stack.Template
}

func startMoto(t *testing.T) emulator {
	command := exec.CommandContext(t.Context(), os.Getenv("MOTO_SERVER"), "--host", "127.0.0.1", "--port", "0")
	command.Env = testkit.Env()
	stderr, err := command.StderrPipe()
	testkit.Must(t, err)
	if err := command.Start(); err != nil {
		t.Fatalf("MOTO_SERVER must name moto_server, as it does under make e2e: %v", err)
	}
	t.Cleanup(func() { _ = command.Wait() })

	var address string
	for lines := bufio.NewScanner(stderr); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text())
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	if address == "" {
		t.Fatal("moto did not start")
	}

	// moto's DynamoDB is not atomic under concurrency, so it gets one request at a time.
	var mu sync.Mutex
	proxy := forward(t, address)
	front := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		proxy.ServeHTTP(w, r)
	}))
	return emulator{url: front, template: stack.Load(t, "../../../template.yaml")}
}

func (e emulator) dynamoDB() *dynamodb.Client { return dynamodb.NewFromConfig(testkit.AWS(e.url)) }

// createTable makes a table as the template defines it, and returns its name.
func (e emulator) createTable(t *testing.T, logicalID string) string {
	input := stack.Properties[dynamodb.CreateTableInput](t, e.template, logicalID)
	input.TableName = new(logicalID + rand.Text())
	_, err := e.dynamoDB().CreateTable(t.Context(), &input)
	testkit.Must(t, err)
	return *input.TableName
}

func TestDynamoDB(t *testing.T) {
	t.Parallel()
	moto := startMoto(t)
	t.Run("conformance", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return dynamo.New(moto.dynamoDB(), moto.createTable(t, "RunsTable")) })
	})
	onMoto := func(t *testing.T) rig.Config {
		tables := map[string]string{"runs": "RunsTable", "decisions": "DecisionsTable", "cards": "CardsTable", "ledger": "RefundLedgerTable"}
		return rig.Config{Open: func(name string) store.Store { return dynamo.New(moto.dynamoDB(), moto.createTable(t, tables[name])) }}
	}
	t.Run("64 simultaneous deliveries", func(t *testing.T) { rig.Stampede(t, onMoto(t)) })
	t.Run("50 conversations under one ceiling", func(t *testing.T) { rig.Crowd(t, onMoto(t)) })
	t.Run("retention", func(t *testing.T) {
		r, request := shoprig.New(t, onMoto(t)), rig.Request("a")
		request.ConversationID, request.Input = "c", strings.Repeat("marked ", 20_000)
		r.Model.Play(converse.Call(rig.Refund("pi_chair", 24000)))
		waiting := r.Run(request)
		r.Cast(rig.Approver(1), r.WantWaiting(waiting), views.Ballot{Choice: run.Approve, Reason: "marked"}, http.StatusOK, "")
		r.Settle(waiting.ID)
		r.Sweep(401 * 24 * time.Hour)
		r.Drain()
		if left := r.Runs.Contents() + r.Decisions.Contents() + r.Ledger.Contents(); regexp.MustCompile(`marked|pi_chair|customer-1`).MatchString(left) {
			t.Errorf("the tables hold %.5000s", left)
		}
		r.Run(request)
		r.WantRefunds(1, 1)
	})
}
